// A game written in C#, as the library's sessions call it.

using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using static Tickback.Glue;

namespace Tickback
{
    /// <summary>
    /// The rules of a game. All that changes must be in <typeparamref name="TState"/> or in the world: the library
    /// saves, hashes and sends those. Both type arguments are handled as raw bytes, so give them no padding.
    /// </summary>
    public abstract unsafe class Game<TState, TInput> : Game
        where TState : unmanaged
        where TInput : unmanaged
    {
        /// <param name="build">Change it whenever a result changes.</param>
        /// <param name="taps">The bits of an input that are one-off actions. They are never predicted or lost.</param>
        /// <param name="assetHash">A hash of the read-only data that the rules use.</param>
        /// <param name="commandBytes">The longest command, if the default of 31 bytes will not do.</param>
        protected Game(string name, string build, int seats, Capacity? capacity = null, Settings? settings = null,
            TInput taps = default, ulong assetHash = 0, int? commandBytes = null)
        {
            var def = new GameDef { Seats = seats, InputBytes = sizeof(TInput), StateBytes = sizeof(TState) };
            def.AssetHash = assetHash;
            def.CommandBytes = commandBytes ?? def.CommandBytes;
            // An input that is too long for this is refused with a message below.
            BytesOf(ref taps).TryCopyTo(def.Taps);
            Register(name, build, def, capacity ?? Capacity.Defaults, settings ?? Settings.Defaults);
        }

        /// <summary>Builds the first frame. The setup may have come from another machine, so check it.</summary>
        protected abstract void Start(Tick tick, World world, ref TState state, ReadOnlySpan<byte> setup);

        /// <summary>
        /// Plays one frame, from its arguments alone: no floats, clocks, fields that change or hash order.
        /// </summary>
        protected abstract void Tick(Tick tick, World world, ref TState state);

        private protected sealed override void OnStart(Tick tick, World world, IntPtr state,
            ReadOnlySpan<byte> setup) =>
            Start(tick, world, ref *(TState*)state, setup);

        private protected sealed override void OnTick(Tick tick, World world, IntPtr state) =>
            Tick(tick, world, ref *(TState*)state);
    }

    public abstract unsafe partial class Game
    {
        // Static, so that they are never collected, and so that a compiler that works ahead of time can call them.
        static readonly Native.StartFn StartFn = CallStart;
        static readonly Native.TickFn TickFn = CallTick;

        // Pointed at each callback's handles in turn, so that a tick allocates nothing.
        [ThreadStatic] static Tick? lentTick;
        [ThreadStatic] static World? lentWorld;

        readonly Anchor anchor = new Anchor();

        private protected Game() { }

        private protected abstract void OnStart(Tick tick, World world, IntPtr state, ReadOnlySpan<byte> setup);
        private protected abstract void OnTick(Tick tick, World world, IntPtr state);

        private protected void Register(string name, string build, GameDef def, Capacity capacity, Settings settings)
        {
            anchor.Game = GCHandle.Alloc(this, GCHandleType.Weak);
            IntPtr game, user = GCHandle.ToIntPtr(anchor.Game);
            fixed (byte* nameBytes = Utf8(name), buildBytes = Utf8(build))
            fixed (GameDef.Raw* sizes = &def.raw)
            fixed (Capacity.Raw* room = &capacity.raw)
            fixed (Settings.Raw* rules = &settings.raw)
                Check(Native.tb_game_new(nameBytes, buildBytes, sizes, room, rules, StartFn, TickFn, user, &game));
            Adopt(game);
        }

        [MonoPInvokeCallback(typeof(Native.StartFn))]
        static int CallStart(IntPtr user, IntPtr tick, IntPtr world, IntPtr state, byte* setup, UIntPtr length) =>
            Call(user, tick, world, state, true, new ReadOnlySpan<byte>(setup, (int)length));

        [MonoPInvokeCallback(typeof(Native.TickFn))]
        static int CallTick(IntPtr user, IntPtr tick, IntPtr world, IntPtr state) =>
            Call(user, tick, world, state, false, default);

        static int Call(IntPtr user, IntPtr tick, IntPtr world, IntPtr state, bool isStart, ReadOnlySpan<byte> setup)
        {
            var outerTick = (lentTick ??= new Tick(IntPtr.Zero)).Borrow(tick);
            var outerWorld = (lentWorld ??= new World(IntPtr.Zero)).Borrow(world);
            try
            {
                var game = (Game)GCHandle.FromIntPtr(user).Target;
                if (isStart) game.OnStart(lentTick, lentWorld, state, setup);
                else game.OnTick(lentTick, lentWorld, state);
                return (int)Result.Ok;
            }
            catch (Exception exception)
            {
                Thrown = ExceptionDispatchInfo.Capture(exception);
                return (int)Result.Callback;
            }
            finally
            {
                lentTick.Borrow(outerTick);
                lentWorld.Borrow(outerWorld);
            }
        }

        /// <summary>
        /// Sessions go on calling a game that was disposed of, so its handle lasts until it is collected.
        /// </summary>
        sealed class Anchor
        {
            internal GCHandle Game;

            ~Anchor()
            {
                if (Game.IsAllocated) Game.Free();
            }
        }

        /// <summary>Compilers that work ahead of time look for an attribute of this name.</summary>
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            internal MonoPInvokeCallbackAttribute(Type type) { }
        }
    }
}
