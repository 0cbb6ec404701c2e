"""Invented survey answers, written by a language model. The first few of each list are those of the smallest class."""

TO_CHANGE = """
I haven't slept properly in weeks and I cry before every lab. I don't know how much longer I can keep going like this.
too fast
We got through all of recursion in a single lecture and I was lost by the third slide.
递归那一章讲得太快了，还没看懂调用栈就开始做作业了。
whoever wrote assignment 2 is a useless idiot and should be fired
asdkjh asdkjh kkkk
Could you post worked solutions to the practice quizzes a few days after they close?
Máy chấm tự động chỉ báo sai mà không nói sai ở test nào, em không biết sửa từ đâu.
Too fast.
I like the lecturer, but feedback on assignment 1 came after assignment 2 was due, so I made the same mistakes twice.
The mid-term shows 0 for me although I finished it. Please look at it before grades are locked on Friday.
n/a
The autograder failed my code over a trailing space and the message just said "wrong answer". I lost an evening.
Slow down in the second half of the lecture, that is always where the new stuff is.
TOO FAST
Half the computers in the lab don't have Python installed, so we share one between three.
作业量太大了，每周要花十几个小时，其他课都顾不上。
The sound on the recordings cuts out whenever he walks to the whiteboard.
nothing
It would help to have one TA more in the Thursday lab. I waited 40 minutes with my hand up.
Thầy giảng hơi nhanh, em chưa kịp chép ví dụ thì đã chuyển slide rồi.
Assignment 2 says "about four hours". It took me sixteen.
Still no marks for the first assignment after a month.
The hidden tests check things that the assignment text never mentions.
More small examples of recursion before the big ones, please. Maybe draw the call stack each time.
too fast!!
Earn $300 a day from your phone, message me on telegram for the secret method
The lectures assume we've programmed before. I haven't, and the pace leaves me behind every week.
自动评测只显示“错误”，不告诉我们哪个测试用例没过，很难调试。
You can't read the code in the recordings, the font is tiny and blurry.
Three deadlines in the same week as the maths mid-term is brutal.
My feedback was one word, "inefficient". What am I supposed to do with that?
Lab machines take ten minutes to log in and then freeze when the editor opens.
Em mong thầy đăng slide trước buổi học một ngày để tụi em đọc trước.
Honestly it's fine as it is.
Too fast
I never understood why the base case has to come first, and the slides don't explain it.
The grader times out on Sunday evenings when everybody is submitting.
Labs are great but too short, nobody finishes the sheet.
建议每节课后留十分钟答疑。
We jumped from loops to recursion with no time to let either sink in.
The weekly homework is much longer than in any other first-year course I take.
Recordings are uploaded four or five days late, which is useless if you were ill.
Marking is slow and when it does arrive there are no comments on the code.
Let us see at least one failing test case in the autograder.
...
Bài tập về nhà nhiều quá, tuần nào em cũng phải thức khuya mới làm xong.
The TA in my lab only helps the people at the front. The back row never gets a turn.
Recursion makes no sense to me. The factorial example is easy and then the homework is permutations.
too fast
Office hours clash with the linear algebra lecture. Could one be moved to the afternoon?
机房的电脑太旧了，经常死机，代码没保存就丢了。
The live coding goes by so quickly that I can either type or listen, not both.
My code runs on my laptop and fails in the autograder, and nobody can tell me why.
Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor
Interesting assignments, but they eat my whole weekend.
Please add captions to the lecture videos.
Điểm bài tập trả rất chậm, đến giờ em vẫn chưa biết bài 1 mình sai gì.
The wifi in the lab drops all the time and we can't submit.
Too fast.
no
Slide 14 of the recursion lecture has a bug (it should be n <= 1, not n < 1) & it confused a lot of us.
I wish the quizzes explained why an answer is wrong.
课程节奏太快，零基础的同学根本跟不上。
It takes weeks to get assignments back, by then I've forgotten what I wrote.
The microphone crackles in every recording since week 3.
An optional catch-up session for complete beginners would be really useful.
There are forty of us and one demonstrator, you spend the lab waiting.
👍
The workload doubled after week 4 without warning.
Phần đệ quy khó hiểu quá, ví dụ trên lớp thì ít.
Too fast
Split the big assignment into two smaller ones with a checkpoint in between.
The autograder's error messages are cryptic.
Can't think of anything, keep it up!
录播的声音很小，后半段几乎听不清。
Every lecture runs out of time and the last ten slides are rushed.
Two people with the same mistake got different marks and there was no explanation.
Máy tính phòng lab chạy rất chậm, nhiều máy không mở được Python.
Give us starter code with a few tests that we can run ourselves.
""".strip().splitlines()

GOING_WELL = """
The labs. Typing it myself is when it finally clicks.
Live coding, especially when the lecturer makes a mistake and debugs it in front of us.
老师很有耐心，例子也很贴近生活。
good
The practice quizzes, because you can retry them without any pressure.
Các anh chị trợ giảng rất nhiệt tình và dễ gần.
Reviewing other people's code showed me three ways to solve a problem that I thought had only one.
I was scared of programming and now I write little scripts for fun 😊
The notes are clear & short.
Questions on the forum get answered the same day.
Good
Pair programming, although my partner has stopped turning up.
The sorting demo with playing cards. I'll never forget merge sort.
实验课很有用，动手之后就明白了。
idk
Nobody makes you feel stupid for asking a basic question.
Building the small text adventure was the best homework I've had.
Bài giảng có nhiều ví dụ thực tế, dễ hình dung.
Being able to rewatch the lectures.
The week on lists was really well explained.
The step-by-step traces of loops.
everything
Each week builds on the last one, so it feels like we're getting somewhere.
课件做得很清楚，复习起来很方便。
Friendly atmosphere in the labs.
The cheat sheet for string methods.
Em thích phần thực hành vì được tự tay viết chương trình.
The lecturer obviously loves the subject.
Short quizzes keep me from falling behind.
Learning to read error messages instead of panicking.
""".strip().splitlines()

ABOUT_THE_LAB = """
I have been locked out of my lab account since Monday and the assignment is due tomorrow. Can someone reset it today?
Someone in my lab keeps sending me threatening messages and I am afraid to come in. Please contact me.
All good, finished the sheet with time to spare.
Exercise 4 doesn't say what to return for an empty list.
Could we have the lab sheet the day before?
第三题的题目描述不太清楚，不知道输入是什么格式。
Em làm xong hết rồi ạ, bài lab tuần này rất hay.
none
The projector was broken so we couldn't see the demo.
I get while loops now, thanks for staying behind to explain.
My partner did all the typing and I didn't learn much.
It would be nice to have a harder bonus exercise at the end.
The room is freezing.
Nested loops are still confusing, I couldn't do the last two exercises.
Enjoyed the guessing game!
Please swap the pairs around every few weeks.
""".strip().splitlines()

_EARLY = """
The lab sheets don't match what the lecture covered. | The lecturer explains things clearly.
Put the slides up before the lecture. | Friendly teaching assistants.
The lab instructions are confusing. |
| Live coding is easy to follow.
Labs feel unrelated to the lectures. | Good examples.
Nothing so far. | The pace suits a beginner like me.
The lab is too crowded to get any help. |
实验课的内容和课堂对不上。 | 老师讲得很清楚。
Slides are uploaded too late. |
| I like the short quizzes.
We spend most of the lab installing things. | Clear explanations.
It is hard to find anything on the course page. |
Please share the slides in advance. | The notes are easy to read.
The lab exercises are too vague. |
| The lecturer is enthusiastic.
Buổi thực hành chưa có hướng dẫn rõ ràng. | Thầy giảng dễ hiểu.
A little fast at times. |
The course page is a maze. | Questions get answered quickly.
Labs need a short introduction at the start. |
| Everything is well explained.
"""
EARLY_ANSWERS = [tuple(map(str.strip, line.split("|"))) for line in _EARLY.strip().splitlines()] + [("", "")] * 44
"""What to change and what is going well, in week 2. Most students then gave only ratings."""
