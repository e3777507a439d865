// The fixed-point number. Its operators are plain C#, so they cost no native call, and give the same bits as Rust's.

using System;
using static Tickback.Glue;

namespace Tickback
{
    /// <summary>
    /// A number with 32 whole and 32 fraction bits. Results saturate, and round to nearest with ties away from zero.
    /// Dividing by zero saturates, except that 0 / 0 is zero.
    /// </summary>
    public readonly struct Fx : IEquatable<Fx>, IComparable<Fx>
    {
        const ulong Largest = long.MaxValue;

        public static readonly Fx Zero = 0, Half = FromBits(1L << 31), One = 1;
        public static readonly Fx MaxValue = FromBits(long.MaxValue), MinValue = -MaxValue;

        /// <summary>The value times 2^32.</summary>
        public readonly long Bits;

        Fx(long bits) => Bits = bits == long.MinValue ? -long.MaxValue : bits;

        /// <summary>The value <c>bits / 2^32</c>.</summary>
        public static Fx FromBits(long bits) => new Fx(bits);

        public static Fx FromRatio(int numerator, int denominator) => new Fx(numerator) / new Fx(denominator);

        /// <summary>The number nearest to a decimal such as "-9.81", in any culture.</summary>
        public static unsafe Fx Parse(string text)
        {
            Fx result;
            fixed (byte* bytes = Utf8(text)) Check(Native.tb_fx_parse(bytes, &result));
            return result;
        }

        public static implicit operator Fx(int value) => new Fx((long)value << 32);

        /// <summary>For constants and raw input, never for float arithmetic in a tick. NaN is refused.</summary>
        public static unsafe explicit operator Fx(double value)
        {
            Fx result;
            Check(Native.tb_fx_from_double(value, &result));
            return result;
        }

        public static explicit operator double(Fx value) => value.Bits / 4294967296.0;
        public static explicit operator float(Fx value) => (float)(double)value;

        ulong Magnitude => (ulong)Math.Abs(Bits);

        static Fx Signed(bool negative, ulong magnitude)
        {
            long bits = (long)Math.Min(magnitude, Largest);
            return new Fx(negative ? -bits : bits);
        }

        public static Fx operator -(Fx a) => new Fx(-a.Bits);
        public static Fx operator -(Fx a, Fx b) => a + -b;

        public static Fx operator +(Fx a, Fx b) =>
            (a.Bits ^ b.Bits) < 0 ? new Fx(a.Bits + b.Bits) : Signed(a.Bits < 0, a.Magnitude + b.Magnitude);

        public static Fx operator *(Fx a, Fx b)
        {
            // There is no 128-bit integer here, so multiply the halves. The high halves are below 2^31.
            ulong aHigh = a.Magnitude >> 32, aLow = a.Magnitude & uint.MaxValue;
            ulong bHigh = b.Magnitude >> 32, bLow = b.Magnitude & uint.MaxValue;
            ulong whole = aHigh * bHigh;
            ulong rest = aHigh * bLow + aLow * bHigh + ((aLow * bLow + (1UL << 31)) >> 32);
            bool fits = whole < 1UL << 31 && rest <= Largest;
            return Signed((a.Bits ^ b.Bits) < 0, fits ? (whole << 32) + rest : Largest);
        }

        public static Fx operator /(Fx a, Fx b)
        {
            bool negative = (a.Bits ^ b.Bits) < 0;
            ulong divisor = b.Magnitude;
            if (divisor == 0 || a.Magnitude / divisor >= 1UL << 31) return Signed(negative, a.Bits == 0 ? 0 : Largest);
            ulong quotient = a.Magnitude / divisor, remainder = a.Magnitude % divisor;
            // Long division for the fraction. The remainder stays below the divisor, so doubling it cannot overflow.
            for (int bit = 0; bit < 32; bit++)
            {
                (quotient, remainder) = (quotient << 1, remainder << 1);
                if (remainder >= divisor) (quotient, remainder) = (quotient + 1, remainder - divisor);
            }
            return Signed(negative, remainder << 1 >= divisor ? quotient + 1 : quotient);
        }

        /// <summary>The remainder, with the sign of <c>a</c>. It is zero if <c>b</c> is.</summary>
        public static Fx operator %(Fx a, Fx b) => b.Bits == 0 ? Zero : new Fx(a.Bits % b.Bits);

        // `int.MinValue` saturates as an Fx, so these cannot go by way of one.
        public static Fx operator *(Fx a, int b)
        {
            ulong factor = (ulong)Math.Abs((long)b);
            bool fits = factor == 0 || a.Magnitude <= Largest / factor;
            return Signed(a.Bits < 0 != b < 0, fits ? a.Magnitude * factor : Largest);
        }

        public static Fx operator /(Fx a, int b)
        {
            ulong divisor = (ulong)Math.Abs((long)b);
            return b == 0 ? a / Zero : Signed(a.Bits < 0 != b < 0, (a.Magnitude + divisor / 2) / divisor);
        }

        public static bool operator ==(Fx a, Fx b) => a.Bits == b.Bits;
        public static bool operator !=(Fx a, Fx b) => a.Bits != b.Bits;
        public static bool operator <(Fx a, Fx b) => a.Bits < b.Bits;
        public static bool operator >(Fx a, Fx b) => a.Bits > b.Bits;
        public static bool operator <=(Fx a, Fx b) => a.Bits <= b.Bits;
        public static bool operator >=(Fx a, Fx b) => a.Bits >= b.Bits;

        public static Fx Min(Fx a, Fx b) => a < b ? a : b;
        public static Fx Max(Fx a, Fx b) => a > b ? a : b;

        public Fx Abs() => Signed(false, Magnitude);

        /// <summary>The value, held within the bounds. If they cross, <c>high</c>.</summary>
        public Fx Clamp(Fx low, Fx high) => Min(Max(this, low), high);

        /// <summary>The value that is the fraction <c>t</c> of the way to <c>other</c>.</summary>
        public Fx Lerp(Fx other, Fx t) => this + (other - this) * t;

        /// <summary>The square root, rounded down. That of a negative value is zero.</summary>
        public Fx Sqrt() => new Fx(Native.tb_fx_sqrt(Bits));

        /// <summary>e to this power.</summary>
        public Fx Exp() => new Fx(Native.tb_fx_exp(Bits));

        /// <summary>The natural logarithm. That of zero or less is <see cref="MinValue"/>.</summary>
        public Fx Ln() => new Fx(Native.tb_fx_ln(Bits));

        /// <summary>The value to a power. A negative value to a power that is not whole is zero.</summary>
        public Fx Pow(Fx exponent) => new Fx(Native.tb_fx_pow(Bits, exponent.Bits));

        public Angle Asin() => Angle.FromBits(Native.tb_fx_asin(Bits));
        public Angle Acos() => Angle.FromBits(Native.tb_fx_acos(Bits));

        /// <summary>Moved toward <c>target</c> by <c>maxStep</c>, but not past it.</summary>
        public Fx MoveTowards(Fx target, Fx maxStep) =>
            new Fx(Native.tb_fx_move_towards(Bits, target.Bits, maxStep.Bits));

        /// <summary>0 at <c>from</c> and 1 at <c>to</c>, level beyond both, and smooth between.</summary>
        public Fx Smoothstep(Fx from, Fx to) => new Fx(Native.tb_fx_smoothstep(Bits, from.Bits, to.Bits));

        /// <summary>The curve's value here, which is 0 up to 0, and 1 from 1.</summary>
        public unsafe Fx Ease(Ease curve)
        {
            Fx result;
            Check(Native.tb_fx_ease(Bits, (uint)curve, &result));
            return result;
        }

        /// <summary>Wrapped into the range from 0 up to the divisor's magnitude.</summary>
        public Fx RemEuclid(Fx divisor) => new Fx(Native.tb_fx_rem_euclid(Bits, divisor.Bits));

        public Fx Floor() => FloorToInt();
        public Fx Ceil() => -(-this).Floor();

        /// <summary>The part after the point, with the value's sign.</summary>
        public Fx Fract() => this % One;

        public int FloorToInt() => (int)(Bits >> 32);

        /// <summary>The nearest whole number, ties away from zero.</summary>
        public int RoundToInt() => Math.Sign(Bits) * (int)Math.Min((Magnitude + (1UL << 31)) >> 32, int.MaxValue);

        public bool Equals(Fx other) => this == other;
        public override bool Equals(object? other) => other is Fx value && this == value;
        public override int GetHashCode() => Bits.GetHashCode();
        public int CompareTo(Fx other) => Bits.CompareTo(other.Bits);

        /// <summary>The shortest decimal that parses back to the same bits.</summary>
        public override unsafe string ToString()
        {
            const int Room = 32;
            byte* text = stackalloc byte[Room];
            UIntPtr count;
            Check(Native.tb_fx_format(Bits, text, (UIntPtr)Room, &count));
            return new string((sbyte*)text);
        }
    }
}
