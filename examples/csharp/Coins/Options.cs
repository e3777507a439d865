// The command line.

using System;
using System.Collections.Generic;
using System.Linq;

namespace Coins
{
    sealed class Options
    {
        public const string Usage = @"usage: Coins [OPTION]...

  --peers    up to 4 addresses with commas between, the same on every machine; without it, play alone
  --seat     this machine's seat, from 0
  --late     how many of the last seats the match starts without
  --frames   how long it lasts once everyone has come; default 3600, which is a minute
  --loss     simulates this loss in percent, with a round trip of 60 ms
  --bot      lets a bot play, and prints news in place of the table";

        public string[] Peers = { "127.0.0.1:0" };
        public int Seat, Late, Frames = 3600, Loss;
        public bool Bot;

        /// <summary>The other seats that the match starts without.</summary>
        public IEnumerable<int> Latecomers => Enumerable.Range(Peers.Length - Late, Late).Where(seat => seat != Seat);

        public Options(string[] arguments)
        {
            for (var left = new Queue<string>(arguments); left.TryDequeue(out var flag);)
            {
                string Text() =>
                    left.TryDequeue(out var text) ? text : throw new ArgumentException($"{flag} needs a value");
                int Number() => int.TryParse(Text(), out int number) && number >= 0
                    ? number
                    : throw new ArgumentException($"{flag} needs a whole number");
                switch (flag)
                {
                    case "--peers": Peers = Text().Split(','); break;
                    case "--seat": Seat = Number(); break;
                    case "--late": Late = Number(); break;
                    case "--frames": Frames = Number(); break;
                    case "--loss": Loss = Number(); break;
                    case "--bot": Bot = true; break;
                    default: throw new ArgumentException($"there is no option {flag}");
                }
            }
            if (Peers.Length > Rules.MaxSeats) throw new ArgumentException($"there are only {Rules.MaxSeats} seats");
            if (Math.Max(Seat, Late) >= Peers.Length)
            {
                throw new ArgumentException("--seat and --late must be below the number of peers");
            }
            if (!Bot && (Console.IsInputRedirected || Console.IsOutputRedirected))
            {
                throw new ArgumentException("use a terminal, or --bot");
            }
        }
    }
}
