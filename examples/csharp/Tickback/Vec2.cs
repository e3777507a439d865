// Vectors and angles.

using System;

namespace Tickback
{
    /// <summary>
    /// A point or vector, with +y up. Its operations saturate and round like those of <see cref="Fx"/>.
    /// </summary>
    public readonly struct Vec2 : IEquatable<Vec2>
    {
        public static readonly Vec2 Zero = default;

        public readonly Fx X, Y;

        public Vec2(Fx x, Fx y) => (X, Y) = (x, y);

        public static Vec2 operator +(Vec2 a, Vec2 b) => new Vec2(a.X + b.X, a.Y + b.Y);
        public static Vec2 operator -(Vec2 a, Vec2 b) => new Vec2(a.X - b.X, a.Y - b.Y);
        public static Vec2 operator -(Vec2 a) => new Vec2(-a.X, -a.Y);
        public static Vec2 operator *(Vec2 a, Fx factor) => new Vec2(a.X * factor, a.Y * factor);
        public static Vec2 operator /(Vec2 a, Fx divisor) => new Vec2(a.X / divisor, a.Y / divisor);
        public static bool operator ==(Vec2 a, Vec2 b) => a.X == b.X && a.Y == b.Y;
        public static bool operator !=(Vec2 a, Vec2 b) => !(a == b);

        public Fx Dot(Vec2 other) => Fx.FromBits(Native.tb_vec2_dot(this, other));

        /// <summary>Positive when <c>other</c> lies anticlockwise of this.</summary>
        public Fx Cross(Vec2 other) => Fx.FromBits(Native.tb_vec2_cross(this, other));

        public Fx Length() => Fx.FromBits(Native.tb_vec2_length(this));

        /// <summary>The unit vector in this direction. The zero vector stays zero.</summary>
        public Vec2 Normalize() => Native.tb_vec2_normalize(this);

        /// <summary>The part that lies along <c>onto</c>, which may have any length.</summary>
        public Vec2 Project(Vec2 onto) => Native.tb_vec2_project(this, onto);

        /// <summary>Bounced off a surface with this normal, which may have any length.</summary>
        public Vec2 Reflect(Vec2 normal) => Native.tb_vec2_reflect(this, normal);

        /// <summary>Moved straight toward <c>target</c> by at most <c>maxStep</c>, but not past it.</summary>
        public Vec2 MoveTowards(Vec2 target, Fx maxStep) => Native.tb_vec2_move_towards(this, target, maxStep.Bits);

        public Vec2 ClampLength(Fx limit) => Native.tb_vec2_clamp_length(this, limit.Bits);
        public Vec2 Rotate(Angle angle) => Native.tb_vec2_rotate(this, angle.Bits);
        public Angle Angle() => Tickback.Angle.FromBits(Native.tb_angle_atan2(Y.Bits, X.Bits));

        public bool Equals(Vec2 other) => this == other;
        public override bool Equals(object? other) => other is Vec2 vector && this == vector;
        public override int GetHashCode() => HashCode.Combine(X, Y);
        public override string ToString() => $"({X}, {Y})";
    }

    /// <summary>An anticlockwise angle, held as a 32-bit fraction of a turn so that it wraps exactly.</summary>
    public readonly struct Angle : IEquatable<Angle>
    {
        /// <summary>The fraction of a turn, times 2^32.</summary>
        public readonly uint Bits;

        Angle(uint bits) => Bits = bits;

        public static Angle FromBits(uint bits) => new Angle(bits);
        public static Angle FromDegrees(Fx degrees) => new Angle(Native.tb_angle_from_degrees(degrees.Bits));
        public static Angle FromRadians(Fx radians) => new Angle(Native.tb_angle_from_radians(radians.Bits));

        public static Angle operator +(Angle a, Angle b) => new Angle(unchecked(a.Bits + b.Bits));
        public static Angle operator -(Angle a, Angle b) => new Angle(unchecked(a.Bits - b.Bits));
        public static Angle operator -(Angle a) => default(Angle) - a;
        public static bool operator ==(Angle a, Angle b) => a.Bits == b.Bits;
        public static bool operator !=(Angle a, Angle b) => a.Bits != b.Bits;

        public Fx ToDegrees() => Fx.FromBits(Native.tb_angle_to_degrees(Bits));
        public Fx ToRadians() => Fx.FromBits(Native.tb_angle_to_radians(Bits));
        public Fx Sin() => Fx.FromBits(Native.tb_angle_sin(Bits));
        public Fx Cos() => Fx.FromBits(Native.tb_angle_cos(Bits));
        public Fx Tan() => Fx.FromBits(Native.tb_angle_tan(Bits));

        /// <summary>The unit vector (cos, sin).</summary>
        public Vec2 Direction() => Native.tb_angle_direction(Bits);

        /// <summary>The angle that is the fraction <c>t</c> of the shorter way to <c>other</c>.</summary>
        public Angle Lerp(Angle other, Fx t) => new Angle(Native.tb_angle_lerp(Bits, other.Bits, t.Bits));

        /// <summary>Turned the shorter way toward <c>target</c> by <c>maxRadians</c>, but not past it.</summary>
        public Angle MoveTowards(Angle target, Fx maxRadians) =>
            new Angle(Native.tb_angle_move_towards(Bits, target.Bits, maxRadians.Bits));

        public bool Equals(Angle other) => this == other;
        public override bool Equals(object? other) => other is Angle angle && this == angle;
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => $"{ToDegrees()}°";
    }
}
