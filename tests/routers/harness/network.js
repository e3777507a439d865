// Two homes and a service, each in network namespaces of its own:
//
//   player - router - internet - router - player
//                        |
//                     service

import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Program } from "./program.js";

const ONE_WAY_MS = 25;
// From the ranges that are reserved for documentation.
export const SERVICE_IP = "198.51.100.1";
const HOME_NETWORKS = ["192.0.2", "203.0.113"];

const ROUTERS = {
  // Keeps a socket's port for every destination.
  ordinary: { nat: "masquerade", filter: "" },
  // Takes a new port for each destination, as mobile carriers do.
  symmetric: { nat: "masquerade fully-random", filter: "" },
  noUdp: { nat: "masquerade", filter: "meta l4proto udp drop" },
};

// Without the input rule, a probe that comes early leaves a tracking entry that takes the port of the reply.
const firewall = ({ nat, filter }) => `table ip router {
  chain translate { type nat hook postrouting priority srcnat; oifname wan ${nat}; }
  chain input { type filter hook input priority filter; iifname wan ct state new drop; }
  chain forward { type filter hook forward priority filter; ct state invalid drop; iifname wan ct state new drop; ${filter}
  }
}`;

const run = (namespace, script, input) =>
  execFileSync("ip", ["netns", "exec", namespace, "sh", "-ec", script], { input, stdio: "pipe" });

let networks = 0;

export class Network {
  #id = networks++;
  #namespaces = [];
  #programs = [];
  capture = join(tmpdir(), `capture-${this.#id}`);
  // Of each: `player` and `router`, which are namespaces, `privateIp` and `publicIp`.
  homes = [];

  // `routers` names the kind of each home's.
  async connect(internetProgram, routers) {
    this.service = this.#addNamespace("service");
    const internet = this.#addNamespace("internet");
    const devices = [`service=${SERVICE_IP}`, ...HOME_NETWORKS.map((network, at) => `home${at}=${network}.0`)];
    await this.start("internet", internet, [internetProgram, ONE_WAY_MS, this.capture, ...devices]).loaded();

    const plug = (device, namespace, ip) => {
      run(internet, `ip link set ${device} netns ${namespace} name wan`);
      run(namespace, `ip address add ${ip}/24 dev wan; ip link set wan up; ip route add default dev wan`);
    };
    plug("service", this.service, SERVICE_IP);
    for (const [at, kind] of routers.entries()) {
      const home = this.#addHome(at, ROUTERS[kind]);
      plug(`home${at}`, home.router, home.publicIp);
      this.homes.push(home);
    }
  }

  #addNamespace(role) {
    const name = `${role}-${this.#id}`;
    execFileSync("ip", ["netns", "add", name]);
    this.#namespaces.push(name);
    run(name, "ip link set lo up");
    return name;
  }

  #addHome(at, kind) {
    const [player, router] = [this.#addNamespace(`player${at}`), this.#addNamespace(`router${at}`)];
    const [gateway, privateIp] = [`192.168.${at + 10}.1`, `192.168.${at + 10}.2`];
    run(router, `ip link add lan type veth peer name eth0 netns ${player}; ip address add ${gateway}/24 dev lan`);
    run(router, "ip link set lan up; echo 1 >/proc/sys/net/ipv4/ip_forward; nft -f -", firewall(kind));
    run(player, `ip address add ${privateIp}/24 dev eth0; ip link set eth0 up; ip route add default via ${gateway}`);
    return { player, router, privateIp, publicIp: `${HOME_NETWORKS[at]}.10` };
  }

  // As when a provider gives a home another address: every mapping is lost, and the player is not told.
  changeAddress(at) {
    const home = this.homes[at];
    home.publicIp = `${HOME_NETWORKS[at]}.20`;
    const readdress = `ip -4 address flush dev wan; ip address add ${home.publicIp}/24 dev wan`;
    run(home.router, `${readdress}; ip route replace default dev wan; conntrack -F`);
  }

  isServiceListening() {
    return run(this.service, "ss -Hltn").length > 0;
  }

  start(name, namespace, command) {
    const program = new Program(name, namespace, command);
    this.#programs.push(program);
    return program;
  }

  // The end of what each program printed.
  logs() {
    return this.#programs.flatMap(({ name, log, reports }) =>
      [...log, ...reports.slice(-2).map((report) => JSON.stringify(report))].map((line) => `${name}: ${line}`),
    );
  }

  async remove() {
    await Promise.all(this.#programs.map((program) => program.kill()));
    for (const name of this.#namespaces.splice(0)) execFileSync("ip", ["netns", "delete", name]);
  }
}
