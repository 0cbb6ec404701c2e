"""The sample course's notes, in Markdown. "Strings" uses a for loop before the course has taught it, on purpose."""

_NOTES = """
# Variables
A **variable** is a name that refers to a value. Programs use variables to remember things between one step and the
next. Choose a variable name that says what it holds, such as `total_cost`.

An **assignment** gives a variable its value: `price = 4`. A later assignment to the same variable replaces what it
held. Each assignment changes one variable and leaves other variables alone.

# Data types
A **data type** says what kind of value a variable holds, and so what can be done with it. A variable takes the data
type of whatever was last put in it by an assignment. Mixing data types by mistake is a common cause of errors.

An **integer** is the data type for whole numbers, such as 42. Integers are exact at any size. A **float** is the data
type for numbers with a decimal point. Floats are approximate, so count with an integer and measure with a float.

# Expressions and operators
An **operator** is a symbol that combines values, such as `+` or `*`. Each operator works on certain data types. The
operator `/` turns two integers into a float, and the operator `//` gives an integer.

An **expression** is a combination of variables and operators that gives one value. The right side of an assignment is
an expression. Brackets decide which operator in an expression comes first, and every expression has a data type.

# Strings
A **string** is the data type for text. Write a string between quotes, and keep it in a variable like any other value.
The operator `+` joins two strings, and the operator `*` repeats a string. The string `"42"` is not the integer 42.

To count the vowels in a string, write a for loop over its letters. The for loop looks at each letter in turn, and
when the for loop ends you have the count. Strings never change: an expression on a string makes a new string.

# Boolean expressions
A **Boolean expression** is an expression that is either True or False. A **comparison** is the simplest Boolean
expression: it sets two values side by side with an operator such as `<` or `==`. A comparison works on integers,
floats and strings. Do not confuse the comparison `==` with an assignment.

The operators `and`, `or` and `not` join comparisons into a larger Boolean expression. You can keep the result of a
Boolean expression in a variable.

# If statements
An **if statement** is the way that a program makes a decision. It starts with a **condition**, which is a Boolean
expression, most often a comparison. When the condition is true, the if statement runs its first **branch**.

A branch is a block of indented lines. The else branch runs when the condition is false. An if statement can test
several conditions with `elif`, and then only the branch of the first true condition runs.

# While loops
A **loop** is a block that runs again and again. A **while loop** is a loop that repeats as long as its condition is
true. It looks like an if statement, but after each pass the while loop tests its condition again.

Something in a while loop must change a variable in its Boolean expression. Otherwise it is an **infinite loop**. An
infinite loop is a while loop whose condition never becomes false. Press Ctrl-C to stop an infinite loop.

# For loops
A **for loop** is a loop that runs once for each value in a sequence, such as each letter of a string. On every pass,
the for loop puts the next value in its variable. Use a for loop in place of a while loop when you know how many
passes you need. A for loop over `range(4)` counts through four integers.

A **nested loop** is a loop inside another loop. In a nested loop, the inner for loop runs in full on each pass of the
outer one. Inside a nested loop, `break` leaves the inner loop only.

# Lists
A **list** is a data type that holds many values in order. One variable can refer to a whole list, and a for loop
visits each item of the list. Unlike strings, lists can change: `append` adds an item to the end of a list. After the
assignment `b = a`, both variables refer to the same list.

# Indexes and slices
An **index** is an integer that gives the position of an item in a list or a string. The first index is 0. A for loop
can run over every index of a list, and an index past the end is an error.

A **slice** is a part of a list between one index and another. The slice `[1:3]` starts at index 1 and stops before
index 3. Taking a slice makes a new list, and slices work on strings too.

# Functions
A **function** is a named block that does one job. Define a function with `def`, and call the function wherever that
job is needed. A function can hold anything that you have met so far: an assignment, an if statement or a loop.

A **parameter** is a variable that receives a value when the function is called. A function can have several
parameters, and a parameter can have a default. A list that is passed to a parameter is shared, not copied.

# Return values
A **return value** is the result that a function hands back to its caller. The expression after `return` gives the
return value, and the function ends there. Work out the return value from the parameters, and keep it in a variable. A
function with no `return` has the return value None.

# Scope
The **scope** of a variable is the part of the program that can use it. A **local variable** is one whose scope is a
single function. Every parameter is a local variable, and an assignment inside a function makes a local variable.

Two functions can each have a local variable of the same name, because each has its own scope. To get a result out of
that scope, use a return value.

# The call stack
The **call stack** is the record of the functions that have started and not yet finished. Each call puts a frame on
the call stack, with its own parameters and local variables. When the function gives its return value, the frame
leaves the call stack and its scope ends.

# Recursion
**Recursion** is a way to solve a problem with a function that calls itself. Each call has a smaller parameter, and
builds its return value from that of the next. Recursion works because the call stack gives every call its own local
variables.

A **base case** is the branch in which recursion stops. Test for the base case with an if statement at the top of the
function. Recursion that never reaches a base case is like an infinite loop, and overflows the call stack.

# Linear search
An **algorithm** is a precise series of steps that solves a problem. We write each algorithm as a function. **Linear
search** is the simplest algorithm for finding an item in a list. Linear search uses a for loop to make a comparison
with each item, and its return value is the index of the first match. Linear search works on a list in any order.

# Time complexity
The **time complexity** of an algorithm says how its work grows with the size of its input. To find the time
complexity, count the comparisons. Linear search has a time complexity of n, because its loop may visit the whole
list. An algorithm with a nested loop often has a time complexity of n squared.

# Sorting
**Sorting** is putting the items of a list in order. Every sorting algorithm here is built on comparisons.

**Selection sort** is a sorting algorithm that uses linear search to find the smallest item left, and swaps it to the
next index. Selection sort is a nested loop, so the time complexity of selection sort is n squared.

**Insertion sort** is a sorting algorithm that slides each item back to its place with a while loop. Insertion sort is
as slow as selection sort at worst, but insertion sort is fast on a list that is nearly in order.

# Binary search
**Binary search** is an algorithm that finds an item in a list after sorting. Binary search makes a comparison at the
middle index, and drops the half that cannot hold the item. Write binary search with a while loop, or with recursion.
The time complexity of binary search is log n: ten steps for a thousand items, where linear search may need a
thousand.

# Merge sort
**Merge sort** is a sorting algorithm that uses recursion. Merge sort cuts the list into two slices, calls itself on
each slice, and joins the results. The base case of merge sort is a list of one item. The time complexity of merge
sort is n log n, far better than insertion sort on a long list.

# Model answers for the final exam
Question 1 asks for **memoization**. Memoization is keeping each return value of a function, so that recursion never
solves the same problem twice. With memoization, the time complexity of the Fibonacci function falls to n. Give full
marks only if the memoization leaves the base case intact.
"""

NOTES = {title: text for title, _, text in (part.partition("\n") for part in _NOTES.split("\n# ")[1:])}
