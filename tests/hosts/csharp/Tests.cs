// `Tests scene` plays the shared scene. `Tests binding` reads the lines of `reference maths`, and checks the binding.

using System;
using System.Linq;
using Tickback;

static class Tests
{
    static readonly BodyDef Moving = new BodyDef { Kind = BodyKind.Dynamic };

    static void Expect(bool holds, string what)
    {
        if (!holds) throw new Exception($"failed: {what}");
    }

    static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T exception) { return exception; }
        throw new Exception($"failed: no {typeof(T).Name} was thrown");
    }

    static void OperatorsGiveRustsBits()
    {
        int pairs = 0;
        for (; Console.ReadLine() is string line; pairs++)
        {
            long[] rust = line.Split(' ').Select(long.Parse).ToArray();
            var (a, b, whole) = (Fx.FromBits(rust[0]), Fx.FromBits(rust[1]), (int)rust[1]);
            var results = new[] { a + b, a - b, a * b, a / b, a * whole, a / whole, -a, a.Sqrt(), whole };
            var parts = new[] { a % b, a.Floor(), a.Ceil(), a.Fract() };
            var ours = results.Concat(parts).Select(result => result.Bits)
                .Append(a.FloorToInt()).Append(a.RoundToInt());
            Expect(ours.SequenceEqual(rust.Skip(2)), $"Rust has {line}, and C# {string.Join(' ', ours)}");
            Expect(Fx.Parse(a.ToString()) == a, $"{a} parses back");
        }
        Expect(pairs > 20_000, "the reference was read");
    }

    static void FunctionsTakeTheirArgumentsInOrder()
    {
        var (two, quarter, eighth) = ((Fx)2, Fx.FromRatio(1, 4), Angle.FromDegrees(45));
        Expect(two.Pow(10) == 1024 && Fx.Zero.Exp() == 1 && Fx.One.Ln() == 0, "powers");
        Expect(eighth.Tan() == 1 && Fx.One.Asin() == eighth + eighth && Fx.One.Acos() == default, "trigonometry");
        Expect((-two).RemEuclid(5) == 3 && 7 % two == 1 && 1 - two.MoveTowards(9, 3) == -4, "wrapping and moving");
        Expect(two.Smoothstep(1, 5) == Fx.FromRatio(5, 32) && Fx.Half.Ease(Ease.QuadIn) == quarter, "curves");
        Expect(default(Angle).MoveTowards(eighth + eighth, eighth.ToRadians()) == eighth, "turning");
        var (vector, up) = (new Vec2(3, -4), new Vec2(0, 2));
        Expect(vector.Project(up) == new Vec2(0, -4) && vector.Reflect(up) == new Vec2(3, 4), "vectors");
        Expect(Vec2.Zero.MoveTowards(vector * 2, 5) == vector, "a point moves");

        // tests/hosts/numbers.c derives these.
        var (rng, letters) = (new Rng { State = 1234567 }, "abcde".ToCharArray());
        rng.Shuffle(letters);
        Expect(new string(letters) == "cdeab" && rng.PickWeighted(new Fx[] { 8, 1, 1 }) == 1, "shuffling and picking");
        Expect(rng.PickWeighted(new Fx[] { 0 }) == null, "nothing to pick");
    }

    static void RefusalsBecomeExceptions()
    {
        var world = new World();
        var refusal = Throws<TickbackException>(() => world.Spawn(Moving, ShapeDef.Circle(640)));
        Expect(refusal.Code == Result.OutOfRange && refusal.Message.Contains("pixels"), refusal.Message);
        Expect(Throws<TickbackException>(() => world[new BodyId(5)].Wake()).Code == Result.StaleId, "a stale id");
        Expect(Throws<TickbackException>(() => _ = (Fx)double.NaN).Code == Result.Invalid, "NaN");
        Expect(Throws<TickbackException>(() => new Snapshot(null!)).Code == Result.Null, "null");
        world.Dispose();
        world.Dispose();
        Throws<ObjectDisposedException>(world.Step);
    }

    static void ArraysAndNullablesCrossWhole()
    {
        using var world = new World();
        var triangle = ShapeDef.Polygon(new Vec2(0, 0), new Vec2(2, 0), new Vec2(0, 3));
        var body = world[world.SpawnCompound(Moving, new[] { ShapeDef.Rect(1, 1), triangle })];
        Expect(body.Info.Mass.RoundToInt() == 7 && world[body.Shapes()[1]].Def.PointCount == 3, "both shapes");
        Expect(world.CastRay(new Vec2(9, 9), new Vec2(1, 0)) == null, "a miss");
        Expect(world.Poses().Single().Body == body.Id, "one pose");

        for (int x = 0; x < 1500; x++) world.Spawn(new BodyDef { Position = new Vec2(x, 50) }, ShapeDef.Circle(1));
        Expect(world.OverlapBox(new Vec2(0, 49), new Vec2(1500, 51)).Length == 1500, "a crowd");

        using var grid = new Grid(new GridDef { Width = 300, Height = 1 });
        var costs = Enumerable.Repeat((byte)2, 300).ToArray();
        var path = grid.FindPath(costs, default, new Cell { X = 299 }, out var cost);
        Expect(path?.Length == 299 && cost == 598, "a long path");
        costs[7] = 0;
        Expect(grid.FindPath(costs, default, new Cell { X = 299 }, out _) == null, "a wall");
    }

    static void AWallStopsAUnitAndItsSight()
    {
        using var world = new World();
        world.SetGrid(new GridDef { Width = 4, Height = 1, CellSize = 2 }, new byte[] { 1, 1, 0, 1 });
        var (home, near, far) = (new Vec2(1, 1), new Vec2(3, 1), new Vec2(7, 1));
        Fx radius = (Fx)0.5;
        var body = world.Spawn(new BodyDef { Kind = BodyKind.Dynamic, Position = home }, ShapeDef.Circle(radius));
        world.SetUnit(body, new UnitDef { Radius = radius, Team = 3, Sight = 9 });
        world.SendUnit(body, near);
        for (int step = 0; step < 120; step++) world.Step();
        Expect(world.Unit(body)?.Progress == Progress.Arrived, "it arrived");
        Expect(world.Sight(3, home) == Sight.Now && world.SightMap(3)[3] == (byte)Sight.Never, "the wall hides a cell");
        Expect(world.Flow(home, far, radius) == null && world.SmoothPath(home, far, radius).Length == 0, "no way");
    }

    sealed class Faulty : Game<int, byte>
    {
        public int Hidden, ThrowAt = -1;
        public World? Kept;

        public Faulty() : base("faulty", "", 1) { }

        protected override void Start(Tick tick, World world, ref int state, ReadOnlySpan<byte> setup) { }

        protected override void Tick(Tick tick, World world, ref int state)
        {
            (state, Kept) = (++Hidden, world);
            if (tick.Frame == ThrowAt) throw new DivideByZeroException();
        }
    }

    static Session Offline(Game game)
    {
        using var transport = Transport.Manual();
        return new Session(game, transport, new[] { Player.Local });
    }

    static void Run(Session session, int updates)
    {
        for (int update = 0; update < updates; update++) session.Update(1 / 60.0);
    }

    static void AGamesExceptionComesOutOfUpdate()
    {
        var game = new Faulty { ThrowAt = 20 };
        var session = Offline(game);
        var world = session.World;
        Expect(Throws<DivideByZeroException>(() => Run(session, 200)).StackTrace!.Contains("Faulty.Tick"), "its trace");
        Expect(Throws<TickbackException>(() => Run(session, 1)).Message.Contains("frame 20"), "it stays failed");
        Throws<ObjectDisposedException>(game.Kept!.Step);
        session.Dispose();
        Throws<ObjectDisposedException>(() => world.Poses());
    }

    static void ASessionOutlivesItsDisposedGameAndACollection()
    {
        static Session Orphan()
        {
            using var game = new Faulty();
            return Offline(game);
        }
        using var session = Orphan();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Run(session, 200);
        Expect(session.Info.Frame > 50 && session.State<int>() == session.Info.Frame, "it played");
        Throws<ArgumentException>(() => session.State<long>());
        session.SetInput(0, (byte)1);
        long before = GC.GetAllocatedBytesForCurrentThread();
        session.SetInput(0, (byte)2);
        Run(session, 100);
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Expect(garbage == 0, $"ticks made {garbage} bytes of garbage");
    }

    static void TheSyncTestFindsAHiddenFieldAndPassesCoins()
    {
        var found = Throws<TickbackException>(() => new Faulty().SyncTest(10, 2));
        Expect(found.Code == Result.Desync && found.Message.Contains("game.state[0]"), found.Message);
        using var coins = new Coins.Rules(3);
        coins.SetSetup(BitConverter.GetBytes(600), 1);
        coins.SyncTest(300, 4);
    }

    static void Main(string[] arguments)
    {
        if (arguments[0] == "scene")
        {
            Console.WriteLine(Scene.Play());
            return;
        }
        OperatorsGiveRustsBits();
        FunctionsTakeTheirArgumentsInOrder();
        RefusalsBecomeExceptions();
        ArraysAndNullablesCrossWhole();
        AWallStopsAUnitAndItsSight();
        AGamesExceptionComesOutOfUpdate();
        ASessionOutlivesItsDisposedGameAndACollection();
        TheSyncTestFindsAHiddenFieldAndPassesCoins();
    }
}
