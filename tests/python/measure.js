// Lists every visible text of a page: its box, its size on screen, and its contrast with what
// is painted behind it. Texts of a chart also carry the chart's number, title and box.
() => {
  const rgba = (css) => {
    const [r, g, b, a = 1] = css.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0, 0];
    return [r, g, b, a];
  };
  const over = (back, [r, g, b, a]) => [r, g, b].map((c, i) => c * a + back[i] * (1 - a));
  const fill = (element) => {
    const style = getComputedStyle(element);
    const [r, g, b, a] = rgba(style.fill);
    return [r, g, b, a * style.opacity * style.fillOpacity];
  };
  const behind = (element) =>
    element
      ? over(behind(element.parentElement), rgba(getComputedStyle(element).backgroundColor))
      : [255, 255, 255];
  // Luminance and contrast as WCAG 2 defines them.
  const luminance = (colour) => {
    const [r, g, b] = colour
      .map((c) => c / 255)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const contrast = (ink, back) => {
    const pair = [luminance(over(back, ink)) + 0.05, luminance(back) + 0.05];
    return Math.max(...pair) / Math.min(...pair);
  };
  const edges = ({ left, top, right, bottom }) => [left, top, right, bottom];

  const labels = [];
  const charts = [...document.querySelectorAll("figure svg")].filter((svg) => svg.checkVisibility());
  charts.forEach((svg, chart) => {
    const shapes = [];
    for (const element of svg.querySelectorAll("rect, polygon, path, text")) {
      const box = element.getBoundingClientRect();
      if (element.tagName !== "text") {
        shapes.push([element, box]);
      } else if (element.textContent.trim()) {
        const centre = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
        const back = shapes
          .filter(([, { left, right }]) => left <= centre.x && centre.x <= right)
          .map(([shape]) => shape)
          .filter((shape) => shape.isPointInFill(centre.matrixTransform(shape.getScreenCTM().inverse())))
          .map(fill)
          .reduce(over, behind(svg));
        const { a, b } = element.getScreenCTM();
        labels.push({
          chart,
          title: svg.parentElement.ariaLabel,
          frame: edges(svg.getBoundingClientRect()),
          text: element.textContent.trim(),
          box: edges(box),
          upright: Math.abs(a) > Math.abs(b),
          size: parseFloat(getComputedStyle(element).fontSize) * Math.hypot(a, b),
          contrast: contrast(fill(element), back),
        });
      }
    }
  });

  const prose = [...document.querySelectorAll("main *:not(svg, svg *)")]
    .filter((element) => [...element.childNodes].some((node) => node.data?.trim()))
    .map((element) => ({
      title: element.tagName,
      text: element.textContent,
      size: parseFloat(getComputedStyle(element).fontSize),
      contrast: contrast(rgba(getComputedStyle(element).color), behind(element)),
    }));
  return { charts: charts.length, labels, prose, paper: luminance(behind(document.body)) };
};
