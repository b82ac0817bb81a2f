"""Random edits of the team among asks, votes, grants and sign-ins, checked against a model that has no names in it."""

import itertools
import random
from dataclasses import dataclass, field

import pytest

from bridge.approvals.granting import grants
from bridge.core import access
from bridge.inbox import decisions, open_questions, sign_in
from bridge.questions.replies.answering import submit_answer
from channels.values import Choose, Reply, Sender
from storage.queries import questions
from tests.access.teams import edit

HUMANS, NAMES, STEPS = [f"h{n}@example.test" for n in range(5)], ["ana", "ben", "cy", "di", "ed", "flo"], 70


@dataclass(eq=False)
class Route:
    name: str
    project: str
    people: set
    is_deleted: bool = False
    decisions: set = field(default_factory=set)


@dataclass(eq=False)
class Question:
    id: str
    route: Route
    quorum: int
    asked: set
    is_approval: bool
    votes: set = field(default_factory=set)
    is_open: bool = True
    giver: str | None = None  # while its grant holds


class Model:
    """A person is their address. Each step changes the service and the model, and `check` compares them."""

    def __init__(self, world, seed):
        self.world, self.random, self.count = world, random.Random(seed), itertools.count()
        self.names = dict(zip(HUMANS[:4], NAMES, strict=False))
        self.routes = [Route("a", "pa", set(HUMANS[:3])), Route("b", "pb", set(HUMANS[1:4]))]
        self.questions, self.sessions = [], {}

    @property
    def live(self):
        return [route for route in self.routes if not route.is_deleted]

    def pick(self, items):
        return self.random.choice(sorted(items) if isinstance(items, set | dict) else items)

    def team_file(self):
        lines = [f'people.{name}.email = "{human}"' for human, name in self.names.items()]
        for route in self.live:
            lines.append(f"routes.{route.name} = {{ask = {[self.names[h] for h in sorted(route.people)]}, ")
            lines[-1] += f'projects = "{route.project}"}}'
        return "\n".join(lines)

    def is_on(self, human, route):
        return human in self.names and human in route.people

    async def save(self):
        await edit(self.world, self.team_file())
        assert self.world.bridge.team_loader.problem is None
        self.sessions = {sealed: human if human in self.names else None for sealed, human in self.sessions.items()}
        for each in self.questions:
            each.is_open &= not each.route.is_deleted
            if each.route.is_deleted or not self.is_on(each.giver, each.route):
                each.giver = None
            if each.is_open:
                each.votes &= each.route.people
                if len(each.asked & each.route.people) < each.quorum:
                    each.asked |= each.route.people

    async def rename(self):
        self.names[self.pick(self.names)] = self.pick(set(NAMES) - {*self.names.values()})
        await self.save()

    async def swap_names(self):
        one, other = self.pick(self.names), self.pick(self.names)
        self.names[one], self.names[other] = self.names[other], self.names[one]
        await self.save()

    async def remove(self):
        human = self.pick(self.names)
        if all(route.people - {human} for route in self.live):
            del self.names[human]
            for route in self.live:
                route.people.discard(human)
            await self.save()

    async def join(self):
        if absent := set(HUMANS) - self.names.keys():
            self.names[self.pick(absent)] = self.pick(set(NAMES) - {*self.names.values()})
            await self.save()

    async def reuse_name(self):
        if absent := set(HUMANS) - self.names.keys():
            old, new = self.pick(self.names), self.pick(absent)
            self.names[new] = self.names.pop(old)
            for route in (route for route in self.live if old in route.people):
                route.people = route.people - {old} | {new}
            await self.save()

    async def move(self):
        route = self.pick(self.live)
        route.people = route.people ^ {self.pick(self.names)} or route.people
        await self.save()

    async def rename_route(self):
        route = self.pick(self.live)
        route.name = f"r{next(self.count)}"
        for each in (each for each in self.questions if each.route is route):
            each.giver = None
        await self.save()

    async def replace_route(self):
        self.pick(self.live).is_deleted = True
        name = f"r{next(self.count)}"
        self.routes.append(Route(name, f"p{name}", {self.pick(self.names) for _ in range(3)}))
        await self.save()

    async def ask(self):
        route = self.pick(self.live)
        quorum = min(2, len(route.people))
        body = {"question": f"{next(self.count)}?", "options": ["Yes", "No"], "to": route.name, "quorum": quorum}
        result = (await self.world.rest("POST", "/api/v1/questions", json=body)).json()
        self.questions.append(Question(result["questionId"], route, quorum, {*route.people}, is_approval=False))

    async def ask_for_approval(self):
        route = self.pick(self.live)
        body = {"tool": "pay", "input": {"n": next(self.count)}, "session": "s", "to": route.name, "holdSeconds": 0}
        result = (await self.world.rest("POST", "/api/v1/approvals", json=body)).json()
        self.questions.append(Question(result["questionId"], route, 1, {*route.people}, is_approval=True))

    async def record(self):
        route, title = self.pick(self.live), f"Decision {next(self.count)}"
        await self.world.call("record_decision", title=title, outcome="Yes", project=route.project)
        route.decisions.add(title)

    async def answer(self):
        if not (still_open := [each for each in self.questions if each.is_open]):
            return
        each, human = self.pick(still_open), self.pick(HUMANS)
        choice = Choose((2,) if each.is_approval else (0,))
        receipt = await submit_answer(self.world.core, Reply(each.id, Sender("email", human), choice))
        may = human in each.asked and self.is_on(human, each.route)
        assert (receipt.kind != "refused") == may
        if may and each.is_approval:
            each.is_open, each.giver = False, human
        elif may:
            each.votes.add(human)
            each.is_open = len(each.votes) < each.quorum

    async def sign_in(self):
        human, core = self.pick(self.names), self.world.core
        self.sessions[sign_in.new_session(core, core.team.at("email", human))] = human

    async def check(self):
        core = self.world.core
        for sealed, human in self.sessions.items():
            holder = await sign_in.holder_of(core, "session", sealed)
            assert (holder and holder.person.addresses["email"]) == human
        await core.read(self.check_stored)

    def check_stored(self, tx):
        givers = {each.id: self.names[each.giver] for each in self.questions if each.giver}
        assert {grant.id: grant.by for grant in grants.listed(tx)} == givers
        stored = {each: questions.get(tx.conn, each.id) for each in self.questions}
        for each, question in stored.items():
            assert (question.closed_at is None) == each.is_open
            assert not each.is_open or {vote["by"] for vote in question.votes} == {self.names[h] for h in each.votes}
        for human in HUMANS:
            sender = Sender("email", human)
            seen = {item.prompt.id for item in open_questions.items(tx, sender, [q.number for q in stored.values()])}
            assert seen == {each.id for each in self.questions if self.is_on(human, each.route)}
            theirs = {title for route in self.routes if self.is_on(human, route) for title in route.decisions}
            assert {shown.record["title"] for shown in decisions.page(tx, sender, "", None)[0]} == theirs
            for each in (each for each in self.questions if each.is_open):
                may = human in each.asked and self.is_on(human, each.route)
                assert bool(access.person_for(tx.team, stored[each], sender)) == may


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 9))])
async def test_access_matches_the_model_after_any_edits(world, seed):
    model = Model(world, seed)
    (world.folder / "team.toml").write_text(model.team_file())
    await world.start(team_file=world.folder / "team.toml")
    edits = [model.rename, model.swap_names, model.remove, model.join, model.reuse_name, model.move, model.move]
    work = [model.ask, model.ask_for_approval, model.sign_in, *[model.answer] * 3]
    for _ in range(STEPS):
        await model.pick([*edits, model.rename_route, model.replace_route, model.record, *work, *work])()
        await model.check()
    assert any(not each.is_open for each in model.questions)
