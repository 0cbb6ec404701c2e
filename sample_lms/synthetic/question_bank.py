"""The sample course's questions, by topic and from easy to hard. The first choice is the one marked as right."""

from sample_lms.school.quizzes import Question

_BANK = """
# variables
After x = 4 and then x = x + 1, what does the variable x hold? | 5 | 4 | 1
Which of these is a valid name for a variable? | total_cost | 2nd | total cost
After a = 1, b = a and a = 7, what does the variable b hold? | 1 | 7 | 8
Which assignment swaps the values of the variables a and b? | a, b = b, a | a = b; b = a | a == b
# types
What is the data type of the value "42"? | str | int | float
Which string does "ab" * 2 give? | "abab" | "ab2" | "aabb"
What is the value of the expression 7 // 2? | 3 | 3.5 | 4
What is the data type of the expression 6 / 3? | float | int | str
# conditions
Which operator compares two values in a condition? | == | = | =>
What is the value of the Boolean expression True and not False? | True | False | None
When does the else branch of an if statement run? | When the condition is false | Always | After an error
In an if statement with two true elif conditions, which branches run? | The first | Both | The last
# loops
How many times does the loop for i in range(4) run? | 4 | 3 | 5
When does a while loop stop? | When its condition is false | After one pass | When its condition is true
Which values does a for loop over range(2, 8, 3) take? | 2, 5 | 2, 5, 8 | 3, 6
A loop of 3 passes is nested in a loop of 4. How often does the inner body run? | 12 | 7 | 4
What does break do inside a nested loop? | Leaves the inner loop | Leaves both loops | Skips one pass
# lists
Which index gives the first item of a list? | 0 | 1 | -1
Which method adds one item to the end of a list? | append | extend | push
What is the slice [1:3] of the list [5, 6, 7, 8]? | [6, 7] | [5, 6, 7] | [6, 7, 8]
After a = [1], b = a and b.append(2), what is the list a? | [1, 2] | [1] | [2]
# functions
Which keyword starts the definition of a function? | def | fun | return
What is the return value of a function that has no return statement? | None | 0 | An error
A function has the parameters (a, b=2). What is b in the call f(5)? | 2 | 5 | None
What is the scope of a variable that is assigned inside a function? | That function | The module | Its caller
# recursion
What makes a function recursive? | It calls itself | It has a loop | It returns a list
What does the base case of a recursion do? | Ends the calls | Starts the calls | Doubles the input
What happens to a recursive function that never reaches a base case? | The stack overflows | It gives 0 | It waits
A recursive factorial stops at 1. How many calls does factorial(4) make in all? | 4 | 3 | 24
# searching
How many items might a linear search of 100 items have to look at? | 100 | 50 | 7
What does binary search need of its list? | It is sorted | It is short | It has no repeats
About how many steps does binary search take on 1,000 items? | 10 | 100 | 500
# sorting
What does each pass of selection sort put in place? | The smallest item left | The middle item | Two items
On which input is insertion sort fastest? | A sorted list | A reversed list | A shuffled list
What is the time complexity of merge sort? | n log n | n squared | log n
"""


def _topics() -> dict[str, list[Question]]:
    topics = {}
    for block in _BANK.split("# ")[1:]:
        topic, *lines = block.strip().splitlines()
        rows = (line.split(" | ") for line in lines)
        topics[topic] = [Question(text, tuple(choices)) for text, *choices in rows]
    return topics


TOPICS = _topics()
ESSAY = Question("In your own words, why does every recursive function need a base case?")
MISKEYED = Question("What is the last value of i in the loop for i in range(5)?", ("5", "4", "0"))
"""Its key is wrong, so the students who know the answer lose the mark."""
EXAM = [
    Question("Which loop suits reading input until the user types quit?", ("while", "for", "Neither")),
    Question("What does a function give back after return a, b?", ("A tuple", "a", "A list")),
    Question("Which sorting algorithm divides its list by recursion?", ("Merge sort", "Selection sort", "Neither")),
]
