// The members that the generator does not write: shorthands, and structs in place of bytes.

using System;
using static Tickback.Glue;

namespace Tickback
{
    public static partial class Library
    {
        /// <summary>Rises whenever any simulated result changes. Peers must have the same one.</summary>
        public static uint SimulationRevision => Native.tb_simulation_revision();
    }

    public partial class ShapeDef
    {
        public static ShapeDef Circle(Fx radius) => new ShapeDef { Radius = radius };

        public static ShapeDef Rect(Fx halfWidth, Fx halfHeight) =>
            new ShapeDef { Geometry = Geometry.Rect, Half = new Vec2(halfWidth, halfHeight) };

        public static ShapeDef Capsule(Vec2 a, Vec2 b, Fx radius) =>
            new ShapeDef { Geometry = Geometry.Capsule, A = a, B = b, Radius = radius };

        /// <summary>A convex polygon of 3 to 8 points. With more, it is refused when it is used.</summary>
        public static ShapeDef Polygon(params Vec2[] points)
        {
            var def = new ShapeDef { Geometry = Geometry.Polygon, PointCount = points.Length };
            points.AsSpan().TryCopyTo(def.Points);
            return def;
        }
    }

    public unsafe partial class Grid
    {
        /// <summary>
        /// A cheapest path, from the cell after <c>start</c> to <c>goal</c>, or null if there is none. <c>costs</c>
        /// has a byte for each cell, row 0 first: 0 is a wall, 1 is open ground, and paths avoid what costs more.
        /// </summary>
        public Cell[]? FindPath(ReadOnlySpan<byte> costs, Cell start, Cell goal, out Fx cost)
        {
            for (var cells = new Cell[256]; ; )
            {
                int code;
                Fx total;
                UIntPtr count;
                fixed (byte* map = costs)
                fixed (Cell* into = cells)
                    code = Native.tb_grid_find_path(Pointer, map, (UIntPtr)costs.Length, start, goal, &total,
                        into, (UIntPtr)cells.Length, &count);
                GC.KeepAlive(this);
                cost = code == (int)Result.Ok ? total : Fx.Zero;
                if (code != (int)Result.TooSmall) return Check(code) ? cells.AsSpan(0, (int)count).ToArray() : null;
                cells = new Cell[(int)count];
            }
        }
    }

    public partial class Timeline
    {
        /// <summary>A timeline whose frame 0 is the world as it stands, with a struct that has no padding.</summary>
        public static Timeline Start<T>(World world, T state, TimelineSettings? settings = null) where T : unmanaged =>
            new Timeline(world, settings, BytesOf(ref state));

        public void Advance<T>(T state) where T : unmanaged => Advance((ReadOnlySpan<byte>)BytesOf(ref state));

        public void Emit<T>(ulong key, T payload) where T : unmanaged =>
            Emit(key, (ReadOnlySpan<byte>)BytesOf(ref payload));

        public unsafe T State<T>(int frame) where T : unmanaged
        {
            T state = default;
            int length = State(frame, BytesOf(ref state));
            return length == sizeof(T) ? state : throw WrongSize<T>(length);
        }
    }

    public partial class Tick
    {
        /// <summary>A seat's input, or null if nobody sits there.</summary>
        public T? Input<T>(int seat) where T : unmanaged =>
            Input(seat) is Bytes input ? Exactly<T>(input.Span) : (T?)null;

        /// <summary>A seat's command on this frame. One of another size than <c>T</c> counts as none.</summary>
        public unsafe T? Command<T>(int seat) where T : unmanaged
        {
            T command = default;
            UIntPtr count;
            int code = Native.tb_tick_command_bytes(PointerOf(this), seat, (byte*)&command, (UIntPtr)sizeof(T), &count);
            return code != (int)Result.TooSmall && Check(code) && (int)count == sizeof(T) ? command : (T?)null;
        }

        public void Emit<T>(ulong key, T payload) where T : unmanaged =>
            Emit(key, (ReadOnlySpan<byte>)BytesOf(ref payload));
    }

    public unsafe partial class Session
    {
        World? world;

        /// <summary>The newest world, predictions included, to read. It lasts as long as the session.</summary>
        public World World
        {
            get
            {
                if (world != null) return world;
                IntPtr lent;
                Check(Native.tb_session_world(Pointer, &lent));
                (world = new World(IntPtr.Zero)).Borrow(lent, this);
                return world;
            }
        }

        public void SetInput<T>(int seat, T input) where T : unmanaged =>
            SetInput(seat, (ReadOnlySpan<byte>)BytesOf(ref input));

        public void SendCommand<T>(int seat, T command) where T : unmanaged =>
            SendCommand(seat, (ReadOnlySpan<byte>)BytesOf(ref command));

        /// <summary>A copy of the newest state of the game, predictions included.</summary>
        public T State<T>() where T : unmanaged
        {
            T state = default;
            int length = State(BytesOf(ref state));
            return length == sizeof(T) ? state : throw WrongSize<T>(length);
        }
    }

    public partial struct Player
    {
        public static readonly Player Empty = default, Local = new Player { Kind = PlayerKind.Local };

        public static Player Remote(PeerId peer) => new Player { Kind = PlayerKind.Remote, Peer = peer };
    }

    public unsafe partial struct EventReport
    {
        /// <summary>What the event last carried.</summary>
        public T Payload<T>() where T : unmanaged => Exactly<T>(Span);
    }
}
