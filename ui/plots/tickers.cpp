#include "ui/plots/tickers.h"

#include "ui/common/format.h"

#include <cmath>

namespace tw::ui {
namespace {

/// 1, 2, 5, 10, 20 and so on.
QVector<double> roundSteps(int firstPower, int lastPower) {
    QVector<double> steps;
    for (int power = firstPower; power <= lastPower; ++power) {
        const double step = std::pow(10.0, power);
        steps << step << 2 * step << 5 * step;
    }
    return steps;
}

class Ticker : public QCPAxisTicker {
public:
    Ticker(Quantity quantity, bool logarithmic) : quantity_(quantity), logarithmic_(logarithmic) {}

protected:
    double getTickStep(const QCPRange& range) override {
        const double wanted = range.size() / 5;
        switch (quantity_) {
        case Quantity::Count:
            return pickClosest(wanted, roundSteps(0, 12));
        case Quantity::Duration:
            return wanted > 86'400 ? 86'400 * std::round(wanted / 86'400)
                                   : pickClosest(wanted, {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200,
                                                          14'400, 21'600, 43'200, 86'400});
        default:
            return pickClosest(wanted, roundSteps(-15, 15));
        }
    }

    QVector<double> createTickVector(double step, const QCPRange& range) override {
        const double decades = logarithmic_ && range.lower > 0 ? std::log10(range.upper / range.lower) : 0;
        if (decades < 0.8) {
            QVector<double> ticks = QCPAxisTicker::createTickVector(step, range);
            ticks.removeIf([](double tick) { return tick < 0; });
            return ticks;
        }
        const QVector<double> all = roundSteps(-15, 15);
        const int stride = decades < 2.5 ? 1 : 3 * static_cast<int>(std::ceil(decades / 7));
        QVector<double> ticks;
        for (int index = 0; index < all.size(); index += stride) {
            ticks << all[index];
        }
        return ticks;
    }

    QString getTickLabel(double tick, const QLocale& locale, QChar /*format*/, int /*precision*/) override {
        if (quantity_ == Quantity::Duration) {
            return durationText(tick);
        }
        if (quantity_ != Quantity::Time || tick <= 0) {
            return locale.toString(tick, 'g', 10);
        }
        const int thousands = std::clamp(static_cast<int>(std::ceil(-std::log10(tick * 1.000001) / 3)), 0, 3);
        return locale.toString(tick * std::pow(1000.0, thousands), 'g', 6) +
               QStringList{" s", " ms", " µs", " ns"}.at(thousands);
    }

private:
    Quantity quantity_;
    bool logarithmic_;
};

} // namespace

void setQuantity(QCPAxis* axis, Quantity quantity, bool logarithmic) {
    axis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis->setTicker(QSharedPointer<Ticker>::create(quantity, logarithmic));
}

} // namespace tw::ui
