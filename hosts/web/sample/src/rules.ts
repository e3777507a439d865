import { type Body, defineGame, math } from "tickback";

export const WINNING_SCORE = 3;
export const GOALS = [0, 2, 1, 3].map((quarter) => math.polar(((quarter + 2) * Math.PI) / 2, 5.4));
export const WALL = Array.from({ length: 24 }, (_, corner) => math.polar((corner * Math.PI) / 12, 7));

export default defineGame({
  name: "scrum",
  seats: 4,
  gravity: { x: 0, y: 0 },
  controls: { move: "stick", dash: "button" },
  events: {} as { type: "goal"; seat: number },

  start({ world, seats }) {
    world.spawn({ type: "static", label: "wall", shape: { loop: WALL, restitution: 0.7 } });
    const goal = (seat: number) =>
      world.spawn({ type: "static", label: "goal", position: GOALS[seat], shape: { circle: 0.5, sensor: true } });
    return {
      ball: world.spawn({ label: "ball", shape: { circle: 0.7, density: 0.3, restitution: 0.6 }, damping: 0.7 }),
      teams: Array.from({ length: seats }, (_, seat) => ({
        goal: goal(seat),
        runner: null as Body | null,
        score: 0,
        rest: 0,
      })),
    };
  },

  tick({ ball, teams }, { world, players, random, emit, finish }) {
    for (const { seat, present, input, pressed } of players) {
      const team = teams[seat];
      if (!present) {
        team.runner?.remove();
        team.runner = null;
        continue;
      }
      team.runner ??= world.spawn({
        label: `runner ${seat}`,
        position: GOALS[seat],
        shape: { circle: 0.5 },
        damping: 2.5,
      });
      team.runner.applyForce({ x: input.move.x * 14, y: input.move.y * 14 });
      team.rest = Math.max(0, team.rest - 1);
      if (pressed.dash && team.rest === 0) {
        team.runner.applyImpulse({ x: input.move.x * 9, y: input.move.y * 9 });
        team.rest = 60;
      }
    }
    world.step();
    const seat = teams.findIndex((team) => team.runner && team.goal.visitors().includes(ball));
    if (seat >= 0) {
      ball.position = { x: 0, y: 0 };
      ball.velocity = math.polar(random.range(0, 2 * Math.PI), 1.5);
      emit({ type: "goal", seat });
      if (++teams[seat].score === WINNING_SCORE) finish();
    }
  },
});
