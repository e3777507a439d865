// Connects to the other players, and runs the match in the terminal.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using Tickback;

namespace Coins
{
    static class Program
    {
        static int Main(string[] arguments)
        {
            try
            {
                var options = new Options(arguments);
                using var rules = new Rules(options.Peers.Length);
                rules.SetSetup(BitConverter.GetBytes(options.Frames), (ulong)DateTime.UtcNow.Ticks);
                using var transport = Transport.Udp(options.Peers[options.Seat]);
                using var session = Connect(rules, transport, options);
                return Play(session, transport, options);
            }
            catch (Exception error) when (error is ArgumentException || error is TickbackException)
            {
                Console.Error.WriteLine(error.Message + (error is ArgumentException ? $"\n\n{Options.Usage}" : ""));
                return 2;
            }
        }

        static Session Connect(Rules rules, Transport transport, Options options)
        {
            if (options.Loss > 0)
            {
                var (loss, seed) = (options.Loss / 100.0, (uint)options.Seat);
                transport.SetConditions(new LinkConditions { Loss = loss, RoundTrip = 0.06, Seed = seed });
            }
            var players = options.Peers.Select((address, seat) =>
                seat == options.Seat ? Player.Local
                : options.Latecomers.Contains(seat) ? Player.Empty
                : Player.Remote(transport.AddPeer(address)));
            return new Session(rules, transport, players.ToArray(), new SessionSettings { TimeoutMs = 10_000 });
        }

        static int Play(Session session, Transport transport, Options options)
        {
            var clock = Stopwatch.StartNew();
            var (pad, last, coins) = (default(Pad), TimeSpan.Zero, 0);
            var uninvited = new Queue<int>(options.Latecomers);
            if (!options.Bot) Console.Clear();
            while (!session.Info.IsOver)
            {
                pad = options.Bot ? Chase(session, options.Seat) : ReadKeys(session, pad);
                session.SetInput(options.Seat, pad);
                var now = clock.Elapsed;
                session.Update((now - last).TotalSeconds);
                last = now;
                // Not sooner, or the match would wait for them.
                while (session.Info.Status == Status.Playing && uninvited.TryDequeue(out int seat))
                {
                    session.Invite(transport.AddPeer(options.Peers[seat]), seat);
                }

                while (session.PollEvent() is EventReport report)
                {
                    if (report.Status != EventStatus.Confirmed) continue;
                    coins++;
                    if (options.Bot)
                    {
                        Console.WriteLine($"seat {report.Payload<int>()} takes a coin on frame {report.Frame}");
                    }
                }
                while (session.PollNotice() is Notice notice)
                {
                    if (options.Bot) Console.WriteLine($"{notice.Kind}: seat {notice.Seat}, frame {notice.Frame}");
                }
                if (!options.Bot) Draw(session, options);
                Thread.Sleep(8);
            }
            var info = session.Info;
            Console.WriteLine($"{coins} coins seen, {info.Rollbacks} rollbacks, {info.Lost} datagrams lost");
            Console.WriteLine(info.Status == Status.Finished
                ? $"Finished on frame {info.Frame} with checksum {session.Checksum:x16}: {Scores(session, options)}"
                : $"{info.Status} {session.Reason()}");
            return info.Status == Status.Finished || info.Status == Status.Left ? 0 : 1;
        }

        /// <summary>A terminal reports no key going up, so a direction holds until the next.</summary>
        static Pad ReadKeys(Session session, Pad pad)
        {
            pad.Dash = 0;
            while (Console.KeyAvailable)
            {
                switch (Console.ReadKey(intercept: true).Key)
                {
                    case ConsoleKey.LeftArrow: pad = new Pad { X = -1 }; break;
                    case ConsoleKey.RightArrow: pad = new Pad { X = 1 }; break;
                    case ConsoleKey.UpArrow: pad = new Pad { Y = 1 }; break;
                    case ConsoleKey.DownArrow: pad = new Pad { Y = -1 }; break;
                    case ConsoleKey.Spacebar: pad.Dash = 1; break;
                    case ConsoleKey.Q: session.Leave(); break;
                }
            }
            return pad;
        }

        static Pad Chase(Session session, int seat)
        {
            if (!session.Info.HasState) return default;
            var state = session.State<State>();
            var way = session.World[state.Coin].Position - session.World[State.PuckOf(ref state, seat).Body].Position;
            var stick = way.Normalize() * 8;
            byte dash = (byte)(way.Length() > 6 ? 1 : 0);
            return new Pad { X = (sbyte)stick.X.RoundToInt(), Y = (sbyte)stick.Y.RoundToInt(), Dash = dash };
        }

        static string Scores(Session session, Options options)
        {
            var state = session.State<State>();
            return string.Join(", ", options.Peers.Select((_, seat) =>
                $"seat {seat} has {State.PuckOf(ref state, seat).Score}"));
        }

        static void Draw(Session session, Options options)
        {
            const int Columns = Rules.HalfWidth * 6, Rows = Rules.HalfHeight * 3;
            var table = Enumerable.Range(0, Rows).Select(_ => new string(' ', Columns).ToCharArray()).ToArray();
            int Cell(double metres, int half, int cells) =>
                Math.Clamp((int)((metres / half + 1) / 2 * cells), 0, cells - 1);
            foreach (var pose in session.Poses().Where(pose => pose.Tag != 0))
            {
                char mark = pose.Tag == Rules.CoinTag ? '$' : (char)('0' + pose.Tag - 1);
                table[Cell(-pose.Y, Rules.HalfHeight, Rows)][Cell(pose.X, Rules.HalfWidth, Columns)] = mark;
            }
            string edge = $"+{new string('-', Columns)}+\n";
            string rows = string.Concat(table.Select(row => $"|{new string(row)}|\n"));
            string news = session.Info.HasState ? Scores(session, options) : "";
            Console.SetCursorPosition(0, 0);
            Console.WriteLine($"{edge}{rows}{edge}{$"{session.Info.Status}  {news}",-Columns}");
            Console.WriteLine($"You are {options.Seat}. Arrows steer, space dashes, Q leaves.");
        }
    }
}
