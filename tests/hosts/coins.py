#!/usr/bin/env python3
"""Two processes of the C# game play on loopback with 10% loss, a third joins once they are under way, and all agree.

Usage: coins.py COMMAND_THAT_RUNS_COINS...
"""

import re
import socket
import subprocess
import sys
import threading


def free_addresses(count):
    sockets = [socket.socket(socket.AF_INET, socket.SOCK_DGRAM) for _ in range(count)]
    for one in sockets:
        one.bind(("127.0.0.1", 0))
    return ",".join("%s:%d" % one.getsockname() for one in sockets)


def launch(seat):
    flags = ["--peers", PEERS, "--seat", str(seat), "--late", "1", "--frames", "480", "--loss", "10", "--bot"]
    players.append(subprocess.Popen(sys.argv[1:] + flags, stdout=subprocess.PIPE, text=True))


def stop():
    for player in players:
        player.kill()


PEERS, players = free_addresses(3), []
watchdog = threading.Timer(120, stop)
watchdog.start()
try:
    launch(0)
    launch(1)
    early = [players[0].stdout.readline() for _ in range(2)]
    assert all("takes a coin" in line for line in early), early
    launch(2)
    outputs = [player.stdout.read() for player in players]
    assert [player.wait() for player in players] == [0, 0, 0], outputs
finally:
    watchdog.cancel()
    stop()

results = {output.splitlines()[-1] for output in outputs}
assert len(results) == 1 and min(results).startswith("Finished"), outputs
assert all(re.search(r"[1-9]\d* rollbacks, [1-9]\d* datagrams lost", output) for output in outputs), outputs
joined = re.search(r"SeatTaken: seat 2, frame ([1-9]\d*)", outputs[0])
assert joined and joined[0] in outputs[1], outputs
print(f"C#, three processes, one from frame {joined[1]}: {min(results)}")
