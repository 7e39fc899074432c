// How evaluate compares an output with the expected one.
#include "engine/results/output_error.h"

#include <QTest>

#include <cmath>
#include <limits>

using namespace tw;

namespace {

using Floats = std::vector<float>;

/// From -size to size, with some near zero.
Floats wave(std::size_t count, float size) {
    Floats values(count);
    for (std::size_t index = 0; index < count; ++index) {
        values[index] = size * std::sin(static_cast<float>(index));
    }
    return values;
}

double errorOfChange(const Floats& expected, const std::vector<std::int64_t>& shape, std::size_t index, float change) {
    Floats found = expected;
    found[index] += change;
    return errorBetween(found, expected, shape);
}

} // namespace

class TestOutputError : public QObject {
    Q_OBJECT

private slots:
    void valuesOfOneOrderShareTheLargestAsTheirScale() {
        for (const float size : {1e-6F, 1.0F, 1e3F}) {
            QVERIFY(std::abs(errorOfChange(wave(1000, size), {10, 100}, 0, size / 100) - 0.01) < 1e-4);
        }
    }

    void aMaskHidesNoError() {
        for (const float mask : {-1e4F, -1e9F, std::numeric_limits<float>::lowest()}) {
            Floats expected = wave(64, 2);
            for (std::size_t index = 0; index < expected.size(); ++index) {
                expected[index] += index % 8 > index / 8 ? mask : 0;
            }
            QVERIFY(errorOfChange(expected, {8, 8}, 8, 0.01F) > 1e-3);
            QVERIFY(errorOfChange(expected, {8, 8}, 1, mask * -1e-6F) < 1e-5);
        }
        QVERIFY(errorOfChange({1e9, 0}, {2}, 1, 0.01F) > 1e-3);
    }

    void boxesHideNoErrorInScores() {
        Floats expected = wave(1000, 640);
        for (std::size_t box = 0; box < 200; ++box) {
            expected[5 * box + 4] = std::abs(expected[5 * box + 4]) / 640;
        }
        QVERIFY(errorOfChange(expected, {200, 5}, 4, 0.01F) > 1e-3);
        QVERIFY(errorOfChange(expected, {200, 5}, 0, 0.01F) < 1e-4);
    }

    void nansAndInfinitiesMustMatch() {
        using Limits = std::numeric_limits<float>;
        const Floats values = {0, Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()};
        for (std::size_t one = 0; one < values.size(); ++one) {
            for (std::size_t other = 0; other < values.size(); ++other) {
                QCOMPARE(errorBetween(Floats{values[one], 1}, Floats{values[other], 1}, {2}),
                         one == other ? 0 : std::numeric_limits<double>::infinity());
            }
        }
    }
};

QTEST_GUILESS_MAIN(TestOutputError)
#include "test_output_error.moc"
