"""A product owner writes a backlog, and each sprint turns one item into tasks that are done only
when their tests pass. A scrum master guards the sprint's goal and settles disputes. Code, not a
model, carries unfinished tasks over, and a review between sprints refines the backlog. The
team works in one folder, so the project may be larger than any one reply.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

SPRINTS, NEW_TASKS, CAPACITY = 4, 2, 3
CALLS_FOR_A_TASK = 16  # the tester's, the developer's first try, and the review
DEVELOP = (
    "Do your task, and only that, in the project's folder. Read what you build on, edit files in "
    "place, and add new ones a few at a time. Run your task's tests with pytest before you finish."
)


class Item(BaseModel):
    title: str
    story: str


def notes(**values):
    return [Info(name, "", value) for name, value in values.items() if value]


def forward(self, taskInfo):
    owner = LLMAgentBase({"backlog": list[Item]}, "Product Owner", "product owner")
    plan = {"tasks": Annotated[list[str], Field(min_length=1)]}
    planner = LLMAgentBase(plan, "Planner", "developer")
    guard = LLMAgentBase({"in_scope": bool}, "Scrum Master", "scrum master", temperature=0)
    ruling = {"reason": str, "side": Literal["author", "reviewer"]}
    master = LLMAgentBase(ruling, "Scrum Master", "scrum master", temperature=0)
    workspace = self.workspace
    looking = [workspace.files, workspace.read]
    tester = LLMAgentBase({"test.py": str}, "Tester", "developer", tools=looking, max_steps=3)
    developer = LLMAgentBase(
        ["answer"], "Developer", "developer", temperature=0.2, tools=[workspace], max_steps=9
    )
    reviewer = LLMAgentBase({"comment": str, "agree": bool}, "Reviewer", "developer")
    passing, numbers, started, todo, done = {}, {}, set(), [], []

    def listing():
        return notes(files="\n".join(workspace.files()[:150]))

    def refine(inputs, instruction):
        items = owner([taskInfo, listing(), inputs], instruction)[0].content
        stories = {item.title: item.story for item in items if item.title not in started}
        for title in stories:
            numbers.setdefault(title, len(numbers) + 1)
        return [{"number": numbers[t], "title": t, "story": s} for t, s in stories.items()]

    def write(task, advice):
        seen = notes(your_task=task["text"], tests=task["tests"], **advice)
        (answer,) = developer([taskInfo, listing(), seen], DEVELOP)
        if isinstance(answer.content, dict):  # a model that handed in files and used no tool
            save(self.read_files(answer))
        save(task["tests"])  # as the tester wrote them
        return self.run_tests({}, passing | task["tests"])

    def save(files):
        for path, text in files.items():
            workspace.write(path, text)

    def attempt(task):
        if "tests" not in task:
            seen = [taskInfo, listing(), notes(your_task=task["text"])]
            (tests,) = tester(seen, "Write a few pytest tests of your task alone.")
            task["tests"] = {f"test_task_{task['number']}.py": tests.content}
            save(task["tests"])
        report = write(task, {"failure": task.get("failure")})
        seen = [taskInfo, notes(changes=workspace.diff()[:30_000], task_in_review=task["text"])]
        comment, agree = reviewer(seen, "Do you agree with how this task was done?")
        advice = {} if report["ok"] else {"failure": failure(report)}
        if not agree.content:
            reason, side = master([seen, comment], "Who is right, the author or the reviewer?")
            if side.content == "reviewer":
                advice |= {"objection": comment, "ruling": reason}
        if advice and self.calls_left():
            report = write(task, advice)
        task["failure"] = failure(report)
        return report["ok"]

    backlog = refine([], "Split the goal into at most 3 items, the most basic first.")
    for sprint in range(1, SPRINTS + 1):
        if sprint > 1 and self.calls_left() < 1 + NEW_TASKS + CALLS_FOR_A_TASK:
            break
        refused = []
        if backlog:
            item = backlog.pop(0)
            started.add(item["title"])
            goal = notes(sprint_goal=item)
            (tasks,) = planner([taskInfo, goal, notes(done=done)], "Plan one or two coding tasks.")
            for text in filter(str.strip, tasks.content[:NEW_TASKS]):
                (fits,) = guard([goal, notes(proposal=text)], "Does it serve the sprint's goal?")
                if fits.content:
                    todo.append({"number": len(todo) + len(done) + 1, "text": text})
                else:
                    refused.append(text)

        for task in todo[:CAPACITY]:
            if self.calls_left() < CALLS_FOR_A_TASK:
                break
            todo.remove(task)
            if attempt(task):
                done.append(task["text"])
                passing |= task["tests"]
            else:
                todo.append(task)  # to the back, so that one hard task can't block the rest

        if sprint == SPRINTS or self.calls_left() < CALLS_FOR_A_TASK:
            break
        unfinished = [task["text"] for task in todo]
        review = notes(done=done, carried_over=unfinished, turned_away=refused, backlog=backlog)
        instruction = "Review the sprint. List the items still to build, or none."
        if "ask_user" not in self.tools:
            backlog = refine(review, instruction)
        else:
            status = "".join(f"{note.name}: {note.content}\n" for note in review)
            if wish := self.ask_user(f"Sprint {sprint}\n{status}What should change?").strip():
                backlog = refine([review, notes(customer_says=wish)], instruction)
        if not backlog and not todo:
            break

    if unfinished := [path for task in todo for path in task.get("tests", ())]:
        workspace.run(f"rm -f {' '.join(unfinished)}")
    return workspace if workspace.diff() else developer([taskInfo], "Do the whole task.")[0]


def failure(report):
    return (report["stdout"] + report["stderr"])[-1500:]
