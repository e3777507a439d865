import { tickback } from "tickback/vite";

export default { plugins: [tickback()] };
