#include "engine/actions/report/svg.h"

#include "engine/base/text.h"
#include "engine/results/charts/wording.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tw::analysis {
namespace {

constexpr double svgWidth = 500, svgHeight = 270, plotTop = 8, plotBottom = svgHeight - 40, plotRight = svgWidth - 12;
/// Of the 11-pixel font, on average.
constexpr double letterWidth = 6.2;
constexpr std::size_t mostLetters = 22;

std::string pixelText(double pixel) {
    return numberText(static_cast<float>(std::round(pixel * 10) / 10));
}

std::string pathTo(const char* command, double x, double y) {
    return concat(command, pixelText(x), " ", pixelText(y));
}

Markup textAt(double x, double y, const char* anchor, const std::string& words) {
    return Markup::element("text", {{"x", pixelText(x)}, {"y", pixelText(y)}, {"text-anchor", anchor}}, words);
}

Markup pathOf(const std::string& classes, const std::string& steps) {
    return Markup::element("path", {{"class", classes}, {"d", steps}});
}

std::string classesOf(const Series& series) {
    constexpr std::array inks{"accent", "failure", "teal", "violet", "text", "muted"};
    constexpr std::array styles{"dots", "dots", "rings", "rings", "crosses", "line", "line", "level", "bars"};
    return concat(inks.at(static_cast<std::size_t>(series.ink)), " ", styles.at(static_cast<std::size_t>(series.style)),
                  series.dash == Dash::Solid ? "" : " dashed");
}

std::string markAt(Style style, double x, double y) {
    switch (style) {
    case Style::Rings:
        return pathTo("M", x - 4, y) + "a4 4 0 1 0 8 0a4 4 0 1 0-8 0";
    case Style::Crosses:
        return pathTo("M", x - 2.5, y - 2.5) + "l5 5m0-5l-5 5";
    default:
        return pathTo("M", x, y) + "h.1";
    }
}

std::string tickLabel(const Axis& axis, double tick) {
    return axis.categories.empty() ? shortNumber(tick)
                                   : shortened(axis.categories[static_cast<std::size_t>(tick)], mostLetters);
}

double widestLabel(const Axis& axis) {
    std::size_t letters = axis.categories.empty() ? 7 : 1;
    for (const std::string& category : axis.categories) {
        letters = std::clamp(category.size(), letters, mostLetters);
    }
    return letterWidth * static_cast<double>(letters);
}

class Drawing {
public:
    explicit Drawing(const Chart& chart)
        : chart_(chart), across_(chart.xRange()), up_(chart.yRange()), left_(widestLabel(chart.y) + 14) {}

    Markup svg() const {
        Markup content = yAxis() + xAxis();
        for (const Series& series : chart_.series) {
            content += series.style == Style::Bars ? bars(series) : series.isLine() ? line(series) : marks(series);
        }
        return Markup::element(
            "svg",
            {{"viewBox", concat("0 0 ", svgWidth, " ", svgHeight)}, {"role", "img"}, {"aria-label", chart_.title}},
            content);
    }

private:
    double xOf(double value) const { return std::lerp(left_, plotRight, fractionOf(value, chart_.x, across_)); }

    double yOf(double value) const {
        const double fraction = fractionOf(value, chart_.y, up_);
        return std::lerp(plotBottom, plotTop, chart_.y.categories.empty() ? fraction : 1 - fraction);
    }

    Markup xAxis() const {
        Markup axis = textAt((left_ + plotRight) / 2, svgHeight - 5, "middle", shortened(chart_.x.title, 60));
        const int room = static_cast<int>((plotRight - left_) / (widestLabel(chart_.x) + 14));
        for (const double tick : ticksOf(chart_.x, across_, room)) {
            axis += textAt(xOf(tick), plotBottom + 16, "middle", tickLabel(chart_.x, tick));
            if (!chart_.y.categories.empty()) {
                axis += pathOf("grid", pathTo("M", xOf(tick), plotTop) + "V" + pixelText(plotBottom));
            }
        }
        return axis;
    }

    Markup yAxis() const {
        const bool rows = !chart_.y.categories.empty();
        Markup axis = Markup::element("g", {{"transform", "rotate(-90)"}},
                                      textAt(-(plotTop + plotBottom) / 2, 11, "middle", chart_.y.title));
        for (const double tick : ticksOf(chart_.y, up_, rows ? 18 : 6)) {
            axis += textAt(left_ - 6, yOf(tick) + 4, "end", tickLabel(chart_.y, tick));
            if (!rows) {
                axis += pathOf("grid", pathTo("M", left_, yOf(tick)) + "H" + pixelText(plotRight));
            }
        }
        return axis;
    }

    Markup marks(const Series& series) const {
        std::string steps;
        Markup labelled;
        for (std::size_t index = 0; index < series.points.size(); ++index) {
            const ChartPoint& point = series.points[index];
            const std::string mark =
                markAt(series.style, xOf(point.x), series.style == Style::Crosses ? plotBottom - 3 : yOf(point.y));
            if (series.labels.empty()) {
                steps += mark;
            } else {
                labelled += tag("g", tag("title", series.labels[index]) + pathOf(classesOf(series), mark));
            }
        }
        return series.labels.empty() ? pathOf(classesOf(series), steps) : labelled;
    }

    Markup line(const Series& series) const {
        std::string steps;
        for (const ChartPoint& point : series.points) {
            if (series.style == Style::Level) {
                steps += pathTo("M", left_, yOf(point.y)) + "H" + pixelText(plotRight);
            } else if (series.style == Style::Steps && !steps.empty()) {
                steps += concat("H", pixelText(xOf(point.x)), "V", pixelText(yOf(point.y)));
            } else {
                steps += pathTo(steps.empty() ? "M" : "L", xOf(point.x), yOf(point.y));
            }
        }
        return pathOf(classesOf(series), steps);
    }

    Markup bars(const Series& series) const {
        const double thickness = std::min(chart_.barThickness * (plotBottom - plotTop) / (up_.high - up_.low), 20.0);
        Markup bars;
        for (std::size_t index = 0; index < series.points.size(); ++index) {
            const ChartPoint& point = series.points[index];
            const double y = yOf(point.y), end = xOf(point.x + point.error);
            bars +=
                pathOf(classesOf(series), concat(pathTo("M", left_, y - thickness / 2), "H", pixelText(xOf(point.x)),
                                                 "v", pixelText(thickness), "H", pixelText(left_), "z"));
            bars +=
                pathOf("text level", pathTo("M", xOf(std::max(point.x - point.error, 0.0)), y) + "H" + pixelText(end));
            bars += textAt(end + 6, y + 4, "start", series.labels.empty() ? "" : series.labels[index]);
        }
        return bars;
    }

    const Chart& chart_;
    Range across_, up_;
    double left_;
};

Markup legendOf(const Chart& chart) {
    Markup legend;
    for (const Series& series : chart.series) {
        if (!series.name.empty()) {
            const std::string key = series.isLine()               ? "M0 6H18"
                                    : series.style == Style::Bars ? "M3 2h12v8H3z"
                                                                  : markAt(series.style, 9, 6);
            legend += tag("span", Markup::element("svg", {{"viewBox", "0 0 18 12"}, {"aria-hidden", "true"}},
                                                  pathOf(classesOf(series), key)) +
                                      series.name);
        }
    }
    return tag("p", legend, "legend");
}

} // namespace

Markup figureOf(Chart chart) {
    const Markup caption = tag("figcaption", chart.title);
    if (!chart.emptyText.empty()) {
        return tag("figure", caption + tag("p", chart.emptyText, "note"));
    }
    chart.thin(130, 66);
    return tag("figure", caption + Drawing(chart).svg() + legendOf(chart) + tag("p", chart.note, "note"));
}

} // namespace tw::analysis
