#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/families/plan.h"
#include "engine/trial/blas.h"
#include "tests/compiler/llvm/random_cases.h"

#include <QTest>

#include <array>
#include <cmath>
#include <set>

using namespace tw;

namespace {

constexpr Target avx2{Isa::Avx2, Os::Linux};

std::vector<std::int64_t> sizesOf(const Tiling& tiling) {
    std::vector<std::int64_t> sizes;
    for (const TileRun& run : tiling.runs) {
        sizes.insert(sizes.end(), run.count, run.size);
    }
    return sizes;
}

std::string algorithmsOf(const char* spec, bool winograd = true) {
    const Space space = scheduleSpace(parseOperator(spec), {avx2, 1, winograd});
    std::vector<std::string> names;
    for (const KnobValue& value : space.knobs.front().values) {
        names.push_back(textOf(value));
    }
    return join(names, " ");
}

} // namespace

class ScheduleTest : public QObject {
    Q_OBJECT

private slots:
    void tilesAreEvenedOut() {
        using Sizes = std::vector<std::int64_t>;
        QCOMPARE(sizesOf(Tiling::balanced(13, 6)), Sizes({5, 4, 4}));
        QCOMPARE(sizesOf(Tiling::balanced(75, 3, 8)), Sizes({24, 24, 16, 11}));
        QCOMPARE(sizesOf(Tiling::balanced(3, 2, 8)), Sizes({3}));
        QCOMPARE(sizesOf(depthBlocks(509, 256)), Sizes({256, 253}));
        QCOMPARE(sizesOf(depthBlocks(260, 256)), Sizes({136, 124}));
    }

    void algorithmsFollowFromTheShape() {
        QCOMPARE(algorithmsOf("dense:m=64,n=64,k=64"), "direct");
        QCOMPARE(algorithmsOf("dense:m=64,n=2,k=64"), "direct dot");
        QCOMPARE(algorithmsOf("conv2d:h=9,w=9,ci=8,co=8,k=3"), "direct winograd2 winograd4");
        QCOMPARE(algorithmsOf("conv2d:h=9,w=9,ci=8,co=8,k=3", false), "direct");
        QCOMPARE(algorithmsOf("conv2d:h=9,w=9,ci=8,co=8,k=3,stride=2"), "direct winograd2 winograd4");
        QCOMPARE(algorithmsOf("conv2d:h=9,w=9,ci=8,co=8,k=3,dilation=2"), "direct winograd2 winograd4");
        QCOMPARE(algorithmsOf("conv2d:h=9,w=9,ci=8,co=8,k=3,stride=2,dilation=2"), "direct");
        QCOMPARE(algorithmsOf("conv2d:h=9,w=9,ci=8,co=8,k=3,stride_w=2,pad=1"), "direct unpadded");
        QCOMPARE(algorithmsOf("conv2d:h=9,w=9,ci=8,co=8,k=3,groups=8"), "depthwise");
    }

    void blasIsTriedSecondAndChangesNoOtherConfig() {
        for (int seed = 0; seed < 40; ++seed) {
            const auto [op, config, threads] = test::randomBlasCase(seed, avx2, Precision::F32);
            const Space without = scheduleSpace(op, {avx2, threads});
            const Space with = scheduleSpace(op, {avx2, threads, true, true});
            QVERIFY(with.configAt(with.baseline) == without.configAt(without.baseline));
            QVERIFY(!without.pointOf(config));
            QVERIFY(with.repaired(with.pointOf(config).value()) == with.pointOf(config));
            QVERIFY(callsBlas(with.configAt(with.suggestions.at(0))));
        }
    }

    void startingPointsAreValidAndDistinct() {
        for (int seed = 0; seed < 400; ++seed) {
            const Target target{std::array{Isa::Sse2, Isa::Avx2, Isa::Avx512, Isa::Neon}.at(seed % 4), Os::Linux};
            const test::KernelCase drawn = test::randomCase(seed, target);
            const Space space = scheduleSpace(drawn.op, {target, drawn.threads});
            std::set<Point> points(space.suggestions.begin(), space.suggestions.end());
            points.insert(space.baseline);
            QCOMPARE(points.size(), space.suggestions.size() + 1);
            for (const Point& point : points) {
                QVERIFY2(space.isValid(point), concat(specOf(drawn.op), " ", textOf(space.configAt(point))).c_str());
            }
        }
    }

    void aNormalFormIsItsOwn() {
        for (int seed = 0; seed < 1000; ++seed) {
            const test::KernelCase drawn = test::randomCase(seed, avx2);
            const Space space = scheduleSpace(drawn.op, {avx2, drawn.threads});
            QVERIFY2(space.isValid(space.pointOf(drawn.config).value()),
                     concat(specOf(drawn.op), " ", textOf(drawn.config)).c_str());
        }
    }

    void featuresAreFiniteAndAlikeForEveryOperator() {
        std::set<std::size_t> lengths;
        for (int seed = 0; seed < 200; ++seed) {
            const test::KernelCase drawn = test::randomCase(seed, avx2);
            const Space space = scheduleSpace(drawn.op, {avx2, drawn.threads});
            const std::vector<float> features = space.features(space.pointOf(drawn.config).value());
            QVERIFY(std::all_of(features.begin(), features.end(), [](float value) { return std::isfinite(value); }));
            lengths.insert(features.size());
        }
        QCOMPARE(lengths.size(), std::size_t{1});
    }

    void theLargestShapesHaveABaseline() {
        for (const char* spec :
             {"dense:m=16777216,n=1,k=1", "dense:m=1,n=16777216,k=64", "matmul:m=16000,n=16000,k=16000",
              "conv2d:h=8000,w=8000,ci=3,co=8,k=3,pad=1", "conv2d:h=1,w=1000000,ci=8,co=8,kh=1,kw=9,groups=8"}) {
            const Space space = scheduleSpace(parseOperator(spec), {avx2, 64});
            QVERIFY2(space.isValid(space.baseline), spec);
        }
    }

    void aStoredStrassenConfigIsRefusedByName() {
        const Operator op = parseOperator("dense:m=64,n=64,k=64");
        const Space space = scheduleSpace(op, {avx2});
        Config config = space.configAt(space.baseline);
        config.front() = {"algorithm", "strassen"};
        QVERIFY(!space.pointOf(config));
        try {
            planFor(op, config, avx2, 1);
            QFAIL("It was planned.");
        } catch (const InputError& error) {
            QVERIFY2(std::string_view(error.what()).starts_with("Strassen"), error.what());
        }
    }

    void aConfigOfAnotherTaskIsRefused() {
        const Space space = scheduleSpace(parseOperator("matmul:m=64,n=64,k=64"), {avx2});
        QVERIFY_THROWS_EXCEPTION(
            InputError, planFor(parseOperator("dense:m=64,n=64,k=64"), space.configAt(space.baseline), avx2, 1));
    }
};

QTEST_GUILESS_MAIN(ScheduleTest)
#include "schedule_test.moc"
