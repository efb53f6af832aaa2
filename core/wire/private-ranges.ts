/**
 * Every address that is not a host on the public internet, after IANA's special-purpose
 * registries. The Worker checks URLs against it, and the launcher has workerd check connections.
 */
export const PRIVATE_RANGES = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10", // Carrier-grade NAT, and Tailscale
  "127.0.0.0/8",
  "168.63.129.16/32", // Azure's host agent
  "169.254.0.0/16", // Link-local, with the clouds' metadata services
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "192.88.99.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/3", // Multicast, reserved and broadcast
  // All of IPv6 outside 2000::/3, which covers loopback, local and IPv4-mapped addresses.
  "::/3",
  "4000::/2",
  "8000::/1",
  "2001::/23", // Teredo and other protocols
  "2001:db8::/32",
  "2002::/16", // 6to4, which can wrap any IPv4 address
  "3fff::/20",
];
