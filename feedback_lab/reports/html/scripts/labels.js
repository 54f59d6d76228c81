// Places each point's label where it covers no other label or point, which Plot does not do.

const { d3 } = globalThis;
export const LABEL = {
  characterWidth: 7.2,
  height: 15,
  distances: [10, 22, 36, 50, 70, 90, 110],
  degrees: [-35, 35, -145, 145, 0, 180, -90, 90, -65, 65, -115, 115, -15, 15, -165, 165],
};

// Points are {x, y, text} in pixels. Each gets the centre of its label, and the label's nearest edge.
export function placeLabels(points, bounds) {
  const taken = points.map(({ x, y }) => ({ left: x - 6, right: x + 6, top: y - 6, bottom: y + 6 }));
  const overlap = (a, b) =>
    Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) *
    Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
  const penalty = (box) => d3.sum(taken, (other) => overlap(box, other)) + overlap(box, box) - overlap(box, bounds);
  return points.map((point) => {
    const box = d3.least(labelBoxes(point), (each) => Math.round(penalty(each)));
    taken.push(box);
    return box;
  });
}

function labelBoxes({ x, y, text }) {
  const [halfWidth, halfHeight] = [(text.length * LABEL.characterWidth) / 2 + 2, LABEL.height / 2];
  return d3.cross(LABEL.distances, LABEL.degrees, (distance, degrees) => {
    const [across, down] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
    const edge = [x + across * distance, y + down * distance];
    const centre = [edge[0] + Math.round(across) * halfWidth, edge[1] + down * halfHeight];
    const [left, top] = [centre[0] - halfWidth, centre[1] - halfHeight];
    return { centre, edge, left, top, right: left + 2 * halfWidth, bottom: top + 2 * halfHeight };
  });
}
