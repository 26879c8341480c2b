// Generated files to try. Each ends about now, so its forecast lies in the future.

const [MINUTE, HOUR, DAY] = [60e3, 3600e3, 86400e3];
/** @type {(t: number, period: number) => number} */
const wave = (t, period) => Math.sin((2 * Math.PI * t) / period);
/** @type {(time: number | Date) => string} */
const date = (time) => new Date(time).toISOString().slice(0, 10);
/** @type {(time: number) => string} */
const instant = (time) => `${new Date(time).toISOString().slice(0, 19)}Z`;

/** Seeded and roughly normal, so an example is the same each time. @type {(seed: number) => () => number} */
function noise(seed) {
  const uniform = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  return () => 2 * (uniform() + uniform() + uniform() - 1.5);
}

/** `count` times, `step` apart, that end at the last whole step. @type {(count: number, step: number) => number[]} */
function times(count, step) {
  const last = Math.floor(Date.now() / step) * step;
  return Array.from({ length: count }, (_, t) => last - (count - 1 - t) * step);
}

function monthlyRevenue() {
  const [random, today] = [noise(11), new Date()];
  const season = [0.82, 0.8, 0.93, 0.98, 1.04, 1.1, 1.12, 1.05, 0.98, 0.99, 1.12, 1.3];
  const rows = Array.from({ length: 84 }, (_, t) => {
    const month = new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - 84 + t));
    return [date(month), Math.round((52000 + 520 * t) * season[month.getUTCMonth()] * (1 + 0.03 * random()))];
  });
  return [["month", "revenue"], ...rows];
}

function hourlyTemperature() {
  const random = noise(5);
  let weather = 0;
  const rows = times(30 * 24, HOUR).map((time) => {
    weather = 0.98 * weather + 0.3 * random();
    return [instant(time), (12 + 5 * wave(time / HOUR - 9, 24) + weather).toFixed(1)];
  });
  return [["time", "temperature"], ...rows];
}

/** Its last four weeks are a plan: they have prices and promotions, and no sales yet. */
function shopSales() {
  const random = noise(7);
  const week = [0.7, 0.85, 0.9, 0.95, 1.05, 1.3, 1.5];
  const shops = Object.entries({ Airport: 1.6, Harbour: 0.5, Station: 2.1 });
  const products = Object.entries({ Coffee: [120, 3.5], Tea: [45, 2.8] });
  const rows = shops.flatMap(([shop, size]) =>
    products.flatMap(([product, [level, usualPrice]]) => {
      const weeks = Array.from({ length: 24 }, () => ({
        cut: random() > 0.8 ? 0.8 : 1,
        flyer: Number(random() > 0.9),
      }));
      return times(168, DAY).map((past, t) => {
        const [time, { cut, flyer }] = [past + 27 * DAY, weeks[Math.floor(t / 7)]];
        const mean = (size * level * (1 + t / 700) * week[new Date(time).getUTCDay()] * (1 + 0.3 * flyer)) / cut;
        const units = t < 140 ? Math.round(mean + Math.sqrt(mean) * random()) : "";
        return [date(time), shop, product, (usualPrice * cut).toFixed(2), flyer, units];
      });
    }),
  );
  return [["date", "shop", "product", "price", "promotion", "units"], ...rows];
}

function serverRequests() {
  const random = noise(3);
  const rows = times(10 * 96, 15 * MINUTE).map((time) => {
    const load = 900 + 480 * wave(time / HOUR - 8, 24) + 170 * wave(time / HOUR, 12);
    return [instant(time), Math.round(load * (1 + 0.04 * random()))];
  });
  return [["time", "requests"], ...rows];
}

/** `table` gives a header and rows, with the value last. */
export const EXAMPLES = [
  { name: "monthly-revenue", title: "Monthly revenue", about: "7 years with a trend", table: monthlyRevenue },
  { name: "temperature", title: "Hourly temperature", about: "30 days of weather", table: hourlyTemperature },
  { name: "shop-sales", title: "Daily sales", about: "Shops, products and prices", table: shopSales },
  { name: "requests", title: "Server requests", about: "Every 15 minutes", table: serverRequests },
];
