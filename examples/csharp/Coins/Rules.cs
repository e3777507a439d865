// The rules: pucks slide about a walled table, barge each other and race for a coin.

using System;
using Tickback;

namespace Coins
{
    /// <summary>What one player does in one tick.</summary>
    public struct Pad
    {
        public sbyte X, Y;
        public byte Dash;
    }

    public struct Puck
    {
        public BodyId Body;
        public int Score, Cooldown;
    }

    /// <summary>All of the game that is not in the world.</summary>
    public struct State
    {
        public Puck First, Second, Third, Fourth;
        public BodyId Coin;
        public Rng Rng;
        /// <summary>It counts down once every seat has had a player.</summary>
        public int FramesLeft;
        /// <summary>A bit for each seat that has had one.</summary>
        public int Seen;

        public static ref Puck PuckOf(ref State state, int seat) =>
            ref System.Runtime.InteropServices.MemoryMarshal.CreateSpan(ref state.First, Rules.MaxSeats)[seat];
    }

    public sealed class Rules : Game<State, Pad>
    {
        public const int MaxSeats = 4, HalfWidth = 10, HalfHeight = 5;
        public const ulong CoinTag = 100;

        readonly int seats;

        public Rules(int seats)
            : base("coins", "1", seats, null, new Settings { Gravity = Vec2.Zero },
                taps: new Pad { Dash = 1 }) =>
            this.seats = seats;

        protected override void Start(Tick tick, World world, ref State state, ReadOnlySpan<byte> setup)
        {
            state.FramesLeft = BitConverter.ToInt32(setup);
            state.Rng.State = tick.RngNextU64();
            Vec2 corner = new Vec2(HalfWidth, HalfHeight), other = new Vec2(-HalfWidth, HalfHeight);
            world.SpawnChain(new BodyDef(), null, new[] { corner, other, -corner, -other }, closed: true);

            var disc = new ShapeDef { Radius = Fx.Half, Restitution = Fx.FromRatio(4, 5) };
            for (int seat = 0; seat < seats; seat++)
            {
                var start = new Vec2(4, 0).Rotate(Angle.FromDegrees(360 * seat / seats));
                var def = new BodyDef { Kind = BodyKind.Dynamic, Position = start, LinearDamping = 2 };
                def.Tag = (ulong)seat + 1;
                var body = State.PuckOf(ref state, seat).Body = world.Spawn(def, disc);
                tick.SetOwner(body, seat);
            }
            state.Coin = world.Spawn(new BodyDef { Tag = CoinTag }, new ShapeDef { Radius = Fx.Half, Sensor = true });
        }

        protected override void Tick(Tick tick, World world, ref State state)
        {
            for (int seat = 0; seat < seats; seat++)
            {
                if (tick.Input<Pad>(seat) is not Pad pad) continue;
                state.Seen |= 1 << seat;
                Steer(world, ref State.PuckOf(ref state, seat), pad);
            }
            world.Step();

            Span<WorldEvent> events = stackalloc WorldEvent[64];
            foreach (var happened in events[..world.Events(events)])
            {
                if (happened.Kind != EventKind.Enter) continue;
                int seat = (int)happened.B.BodyTag - 1;
                State.PuckOf(ref state, seat).Score++;
                tick.Emit(happened.B.BodyTag, seat);
                Fx x = state.Rng.Range(1 - HalfWidth, HalfWidth - 1);
                Fx y = state.Rng.Range(1 - HalfHeight, HalfHeight - 1);
                world[state.Coin].Teleport(new Vec2(x, y), default);
            }
            if (state.Seen == (1 << seats) - 1 && --state.FramesLeft <= 0) tick.Finish();
        }

        static void Steer(World world, ref Puck puck, Pad pad)
        {
            var direction = new Vec2(pad.X, pad.Y).Normalize();
            world[puck.Body].ApplyForce(direction * 12);
            puck.Cooldown = Math.Max(puck.Cooldown - 1, 0);
            if (pad.Dash == 0 || puck.Cooldown > 0) return;
            world[puck.Body].ApplyImpulse(direction * 6);
            puck.Cooldown = 60;
        }
    }
}
