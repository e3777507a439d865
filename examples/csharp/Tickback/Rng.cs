// What the random generator has beside its generated methods.

using System;
using static Tickback.Glue;

namespace Tickback
{
    public unsafe partial struct Rng
    {
        /// <summary>Puts the items in a random order, which depends only on the generator and their number.</summary>
        public void Shuffle<T>(Span<T> items) where T : unmanaged
        {
            var size = (UIntPtr)((ulong)items.Length * (ulong)sizeof(T));
            fixed (Rng* rng = &this)
            fixed (T* first = items)
                Check(Native.tb_rng_shuffle(rng, (byte*)first, size, sizeof(T)));
        }

        /// <summary>Puts an array's items in a random order.</summary>
        public void Shuffle<T>(T[] items) where T : unmanaged => Shuffle(items.AsSpan());
    }
}
