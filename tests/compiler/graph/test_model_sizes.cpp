// Arithmetic on open sizes, beside the same on numbers.
#include "engine/compiler/graph/size.h"

#include <QTest>

#include <array>
#include <random>

using namespace tw::graph;

namespace {

constexpr std::array<std::array<std::int64_t, 2>, 3> ranges = {{{1, 4}, {0, 9}, {3, 7}}};

/// A size with its value at one point.
struct Followed {
    Size size;
    std::int64_t value = 0;
};

Followed randomSize(std::mt19937& random, const std::array<std::int64_t, 3>& point, int depth) {
    if (depth == 0) {
        const auto slot = static_cast<int>(random() % 4);
        const auto number = static_cast<std::int64_t>(random() % 13) - 4;
        return slot == 3 ? Followed{number, number}
                         : Followed{Size::open("s", slot, ranges.at(slot)[0], ranges.at(slot)[1]), point.at(slot)};
    }
    const auto [a, x] = randomSize(random, point, depth - 1);
    const auto [b, y] = randomSize(random, point, static_cast<int>(random() % depth));
    switch (random() % 8) {
    case 0:
        return {a + b, x + y};
    case 1:
        return {a - b, x - y};
    case 2:
        return {a * b, x * y};
    case 3:
        return {min(a, b), std::min(x, y)};
    case 4:
        return {max(a, b), std::max(x, y)};
    case 5:
        return {isLess(a, b), x < y ? 1 : 0};
    case 6:
        return {max(a, 0) / max(b, 1), std::max<std::int64_t>(x, 0) / std::max<std::int64_t>(y, 1)};
    default:
        return {a / 3, (x - (x % 3 + 3) % 3) / 3};
    }
}

} // namespace

class ModelSizes : public QObject {
    Q_OBJECT

private slots:
    void valuesAndBoundsAreThoseOfNumbers() {
        std::mt19937 random(1);
        for (int draw = 0; draw < 3000; ++draw) {
            std::array<std::int64_t, 3> point{};
            for (std::size_t slot = 0; slot < point.size(); ++slot) {
                point.at(slot) = ranges.at(slot)[0] +
                                 static_cast<std::int64_t>(random() % (ranges.at(slot)[1] - ranges.at(slot)[0] + 1));
            }
            const auto [size, value] = randomSize(random, point, 1 + draw % 3);
            const auto found = valueOf<std::int64_t>(size, [&](const Factor& named) { return point.at(named.slot); });
            QVERIFY2(found == value && size.least() <= value && value <= size.most(), size.text().c_str());
        }
    }

    void whatTheRangesDecideIsSimplified() {
        const Size batch = Size::open("batch", 0, 1, 4);
        const Size length = Size::open("length", 1, 1, 256);
        const Size past = Size::open("past", 2, 0, 512);
        QCOMPARE((batch * 12 * (past + length) * 64 / ((length + past) * 64)).text(), "12*batch");
        QCOMPARE(min(length, 512).text(), "length");
        QCOMPARE(min(min(length, 100), length).text(), "min(length, 100)");
        QCOMPARE(isLess(past + length, past).known(), 0);
        QVERIFY(!isLess(length, past).known());
        QVERIFY_THROWS_EXCEPTION(NotFixed, length * (std::int64_t{1} << 60));
    }
};

QTEST_GUILESS_MAIN(ModelSizes)
#include "test_model_sizes.moc"
