// What the generated methods are built from: errors, text and the lifetime of handles.

using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickback
{
    /// <summary>The library refused a call, which changed nothing.</summary>
    public sealed class TickbackException : Exception
    {
        public Result Code { get; }

        internal TickbackException(Result code, string message) : base(message) => Code = code;
    }

    /// <summary>
    /// Something that the native library holds. Dispose of it, or the garbage collector will in time.
    /// </summary>
    public abstract class NativeObject : IDisposable
    {
        IntPtr pointer;
        bool borrowed;
        NativeObject? lender;
        NativeObject?[]? needs;

        private protected NativeObject() { }

        ~NativeObject()
        {
            if (!borrowed && pointer != IntPtr.Zero) Free(pointer);
        }

        internal IntPtr Pointer => pointer != IntPtr.Zero && lender?.pointer != IntPtr.Zero
            ? pointer
            : throw new ObjectDisposedException(GetType().Name);

        /// <summary>Takes a handle, and keeps what it was made from out of the garbage collector's way.</summary>
        private protected void Adopt(IntPtr handle, params NativeObject?[] madeFrom) =>
            (pointer, needs) = (handle, madeFrom);

        /// <summary>
        /// Stands for a handle that is not its own, until any lender is disposed of or this is called again.
        /// </summary>
        internal IntPtr Borrow(IntPtr handle, NativeObject? from = null)
        {
            var before = pointer;
            (pointer, borrowed, lender) = (handle, true, from);
            return before;
        }

        private protected abstract int Free(IntPtr pointer);

        public void Dispose()
        {
            if (borrowed) return;
            Glue.Check(Free(pointer));
            (pointer, needs) = (IntPtr.Zero, null);
            GC.SuppressFinalize(this);
        }
    }

    internal static unsafe partial class Native
    {
        const string Library = "tickback_net_ffi";
        const CallingConvention Cdecl = CallingConvention.Cdecl;

        static Native() => Glue.Check(tb_check_version(Tickback.Library.Version));
    }

    internal static unsafe class Glue
    {
        /// <summary>
        /// What a callback threw. It cannot cross the library, so it waits here for the call to return.
        /// </summary>
        [ThreadStatic] internal static ExceptionDispatchInfo? Thrown;

        /// <summary>Throws for an error, and otherwise says whether the call had something to report.</summary>
        internal static bool Check(int code)
        {
            if (code >= 0) return code == (int)Result.Ok;
            var thrown = Thrown;
            Thrown = null;
            if (code == (int)Result.Callback) thrown?.Throw();
            throw new TickbackException((Result)code, Marshal.PtrToStringUTF8((IntPtr)Native.tb_last_error()));
        }

        /// <summary>Whether a list filled its array exactly. If not, the array becomes one that it will.</summary>
        internal static bool Fits<T>(int code, UIntPtr count, ref T[] array)
        {
            if (code != (int)Result.TooSmall) Check(code);
            if ((int)count == array.Length) return true;
            array = new T[(int)count];
            return false;
        }

        internal static IntPtr PointerOf(NativeObject? handle) => handle?.Pointer ?? IntPtr.Zero;

        internal static byte[]? Utf8(string? text) =>
            text == null ? null
            : text.Contains('\0') ? throw new ArgumentException("The text holds a zero character.")
            : Encoding.UTF8.GetBytes(text + '\0');

        internal static Span<byte> BytesOf<T>(ref T value) where T : unmanaged =>
            MemoryMarshal.AsBytes(MemoryMarshal.CreateSpan(ref value, 1));

        /// <summary>Reads bytes that must be exactly one <c>T</c>.</summary>
        internal static T Exactly<T>(ReadOnlySpan<byte> bytes) where T : unmanaged =>
            bytes.Length == sizeof(T) ? MemoryMarshal.Read<T>(bytes) : throw WrongSize<T>(bytes.Length);

        internal static Exception WrongSize<T>(int length) where T : unmanaged =>
            new ArgumentException($"There are {length} bytes, and a {typeof(T).Name} has {sizeof(T)}.");
    }
}
