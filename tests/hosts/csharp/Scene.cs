// The scene of examples/c/rollback.c, through the C# binding.

using Tickback;

static class Scene
{
    const int Frames = 240, Lag = 5;

    struct State
    {
        public BodyId Ground, Ball;
        public Rng Rng;
        public ulong Tally;
        public Character Walker;
    }

    static State Start(World world)
    {
        BodyId Spawn(BodyKind kind, Fx x, Fx y, ShapeDef shape) =>
            world.Spawn(new BodyDef { Kind = kind, Position = new Vec2(x, y) }, shape);

        var ground = Spawn(BodyKind.Static, 0, -Fx.Half, ShapeDef.Rect(20, Fx.Half));
        var ball = Spawn(BodyKind.Dynamic, -4, 2, new ShapeDef { Radius = Fx.Half, Restitution = (Fx)0.5 });
        for (int level = 0; level < 6; level++)
        {
            Spawn(BodyKind.Dynamic, 2, Fx.Half + level, ShapeDef.Rect(Fx.Half, Fx.Half));
        }
        var arm = Spawn(BodyKind.Dynamic, 0, 5, ShapeDef.Capsule(Vec2.Zero, new Vec2(-2, 0), Fx.Parse("0.25")));
        world.AddJoint(ground, arm, new JointDef { Anchor = new Vec2(0, 5) });
        var walker = Character.Create(Spawn(BodyKind.Kinematic, 5, Fx.Half, ShapeDef.Circle(Fx.Half)));
        return new State { Ground = ground, Ball = ball, Rng = new Rng { State = 7 }, Walker = walker };
    }

    static void Tick(World world, ref State state, int frame, int input)
    {
        var ball = world[state.Ball];
        ball.ApplyForce(new Vec2(input * 12 + 2, 0));
        if (frame % 20 == 0)
        {
            var velocity = new Vec2(20, state.Rng.Range(0, 8));
            world.Fire(new ProjectileDef { Position = ball.Position, Velocity = velocity, Owner = ball.Id });
        }
        world.Step();
        state.Walker.Advance(world, null, new Vec2(input * 3 - 1, -2));
        state.Tally += (ulong)(world.Events().Length + world.ProjectileEvents().Length);
        if (world.CastRay(new Vec2(2, 10), new Vec2(0, -20)) is Hit hit) state.Tally += (ulong)hit.Distance.Bits;
    }

    static int TrueInput(int frame) => (frame / 7 + frame / 11) % 3 - 1;

    public static string Play()
    {
        using var world = new World();
        var state = Start(world);
        using var timeline = Timeline.Start(world, state);
        int frame = 0, guess = 0, rollbacks = 0;
        for (int now = 0; now < Frames + Lag; now++)
        {
            int heard = now - Lag;
            if (heard >= 0 && TrueInput(heard) != guess)
            {
                timeline.Rewind(heard);
                (state, frame, guess) = (timeline.State<State>(heard), heard, TrueInput(heard));
                rollbacks++;
            }
            for (; frame <= now && frame < Frames; frame++)
            {
                Tick(world, ref state, frame, guess);
                timeline.Advance(state);
            }
            if (heard >= 0) timeline.Confirm(heard + 1);
        }
        world[state.Ground].SetTag(state.Tally);
        return $"{world.Checksum():x16} after {rollbacks} rollbacks";
    }
}
