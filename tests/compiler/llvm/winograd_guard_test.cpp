// What the property test leaves open: when the guard stays out of the way, weights of zero, and the worst that it lets
// by.
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/text.h"
#include "engine/compiler/families/family.h"
#include "engine/compiler/families/winograd.h"
#include "engine/compiler/llvm/kernels/kernel_ir.h"
#include "engine/compiler/llvm/linking.h"
#include "engine/compiler/llvm/machine_code.h"
#include "engine/runner/reference.h"
#include "tests/compiler/llvm/hard_operands.h"

#include <QTemporaryDir>
#include <QTest>

#include <cmath>

using namespace tw;

namespace {

constexpr std::int64_t side = 14;
constexpr std::int64_t channels = 12;
constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();

class Convolution {
public:
    explicit Convolution(const KernelFamily* family,
                         const std::string& shape = concat("h=", side, ",w=", side, ",pad=1"))
        : op(parseOperator(concat("conv2d:", shape, ",ci=", channels, ",co=20,k=3"))),
          plan_(op, {.family = family, .tileRows = 3, .tileVectors = 2, .blockRows = 8}, hostTarget()) {
        const auto module = pathFromText(folder_.filePath("kernel.module").toStdString());
        IrModule ir = kernelIr(plan_, "kernel");
        linkShared(
            {plan_.target, {compile(ir, plan_.target, Emit::Object)}, kernelFunctionNames("kernel"), module, {}});
        library_.emplace(module);
    }

    const Operator op;

    std::vector<float> run(const Operands& operands) const { return run(operands, pack(operands)); }

    /// Counted by spoiling the weights that nothing else reads.
    std::int64_t outputsSummedDirectly(const Operands& operands) const {
        std::vector<float> packed = pack(operands);
        std::fill(packed.begin() + plan_.packed().streamed, packed.begin() + WinogradLayout(plan_).gains, notANumber);
        return std::ranges::count_if(run(operands, packed), [](float value) { return std::isnan(value); }) /
               plan_.product.columns;
    }

private:
    std::vector<float> pack(const Operands& operands) const {
        std::vector<float> packed(static_cast<std::size_t>(plan_.packed().size));
        const float* weights = operands.constants[0].data();
        library_->function<void(const float* const*, float*)>("kernel_pack")(&weights, packed.data());
        return packed;
    }

    std::vector<float> run(const Operands& operands, const std::vector<float>& packed) const {
        std::vector<float> scratch(static_cast<std::size_t>(plan_.scratch().size));
        std::vector<float> output(static_cast<std::size_t>(outputOf(op).elements()));
        const float* input = operands.inputs[0].data();
        float* first = output.data();
        library_->function<void(const float* const*, float* const*, const float*, float*, const void*)>("kernel_run")(
            &input, &first, packed.data(), scratch.data(), nullptr);
        return output;
    }

    Plan plan_;
    QTemporaryDir folder_;
    std::optional<SharedLibrary> library_;
};

using PixelChange = std::function<float(std::int64_t y, std::int64_t x, std::int64_t channel, float value)>;

Operands changed(Operands operands, const PixelChange& change) {
    std::int64_t index = 0;
    for (float& value : operands.inputs[0]) {
        value = change(index / channels / side, index / channels % side, index % channels, value);
        ++index;
    }
    return operands;
}

Operands withOneValue(const Operands& operands, std::int64_t at, float special) {
    return changed(operands, [&](auto y, auto x, auto channel, float value) {
        return y == at && x == at && channel == 3 ? special : value;
    });
}

/// The pixels in which any channel is further from `expected` than the tolerance.
std::int64_t pixelsChanged(const std::vector<float>& expected, const std::vector<float>& found, double tolerance) {
    const std::size_t perPixel = expected.size() / (side * side);
    std::int64_t count = 0;
    for (std::size_t first = 0; first < expected.size(); first += perPixel) {
        const OutputErrors check = checkOutput(std::span(expected).subspan(first, perPixel),
                                               std::span(found).subspan(first, perPixel), tolerance);
        count += check.badCount > 0 ? 1 : 0;
    }
    return count;
}

const KernelFamily* familyOfRow() {
    QFETCH_GLOBAL(int, edge);
    return edge == 4 ? &winograd4Family : &winograd2Family;
}

} // namespace

class WinogradGuardTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() {
        QTest::addColumn<int>("edge");
        QTest::newRow("winograd2") << 2;
        QTest::newRow("winograd4") << 4;
    }

    void ordinaryInputsOfAnyScaleAreLeftToWinograd() {
        const Convolution conv(familyOfRow());
        for (const float scale : {1e-25F, 1.0F, 1e12F}) {
            const Operands plain =
                changed(randomOperands(conv.op), [&](auto, auto, auto, float value) { return value * scale; });
            const Operands sparse = changed(plain, [](auto, auto, auto, float value) { return std::max(value, 0.0F); });
            const Operands framed =
                changed(sparse, [](auto y, auto x, auto, float value) { return y < 5 || x > 8 ? 0 : value; });
            QCOMPARE(conv.outputsSummedDirectly(plain), 0);
            QCOMPARE(conv.outputsSummedDirectly(sparse), 0);
            QCOMPARE(conv.outputsSummedDirectly(framed), 0);
            QVERIFY(conv.outputsSummedDirectly(withOneValue(plain, 6, -9999 * scale)) >= 9);
        }
    }

    void stridedAndDilatedPatchesKeepTheBound() {
        for (const char* shape : {"h=23,w=18,stride=2,pad=1", "h=12,w=26,stride=2,pad_right=3",
                                  "h=19,w=13,dilation=2,pad=2", "h=11,w=25,dilation_h=5,dilation_w=3,pad=4"}) {
            const Convolution conv(familyOfRow(), shape);
            for (std::uint64_t seed = 0; seed < 40; ++seed) {
                const test::Exercise exercise =
                    seed == 0 ? test::plainExercise(conv.op) : test::hardExercise(conv.op, seed);
                const std::string fault =
                    exercise.faultIn(tensorOfFloats({ElementType::F32}, conv.run(exercise.operands)));
                QVERIFY2(fault.empty(), concat(shape, ": ", fault).c_str());
            }
        }
    }

    void aValueReachesOnlyTheNinePixelsThatDependOnIt() {
        const Convolution conv(familyOfRow());
        const Operands plain = randomOperands(conv.op);
        const std::vector<float> clean = referenceOutput(conv.op, plain);
        for (const float special : {notANumber, HUGE_VALF, -3.4e38F, 1e9F, -9999.0F, 255.0F}) {
            for (std::int64_t at = 4; at < 8; ++at) {
                QCOMPARE(pixelsChanged(clean, conv.run(withOneValue(plain, at, special)), toleranceFor(clean)), 9);
            }
        }
    }

    void aWeightOfZeroKeepsANoDataValueOut() {
        const Convolution conv(familyOfRow());
        for (std::size_t tap = 0; tap < 9; ++tap) {
            Operands operands = randomOperands(conv.op);
            for (std::size_t index = tap; index < operands.constants[0].size(); index += 9) {
                operands.constants[0][index] = 0;
            }
            const std::vector<float> clean = referenceOutput(conv.op, operands);
            for (std::int64_t at = 4; at < 8; ++at) {
                QCOMPARE(pixelsChanged(clean, conv.run(withOneValue(operands, at, 1e9F)), toleranceFor(clean)), 8);
            }
        }
    }

    void aLargeBandDoesNotHideANoDataValueInAnother() {
        const Convolution conv(familyOfRow());
        // Output channel 0 alone reads input channel 0.
        Operands operands = changed(randomOperands(conv.op), [](auto, auto, auto channel, float value) {
            return channel == 0 ? value * 1e7F : value;
        });
        for (std::size_t first = channels * 9; first < operands.constants[0].size(); first += channels * 9) {
            std::ranges::fill(std::span(operands.constants[0]).subspan(first, 9), 0.0F);
        }
        const auto withoutThatChannel = [&](std::vector<float> output) {
            for (std::size_t index = 0; index < output.size(); index += output.size() / (side * side)) {
                output[index] = 0;
            }
            return output;
        };
        const std::vector<float> clean = withoutThatChannel(referenceOutput(conv.op, operands));
        for (std::int64_t at = 4; at < 8; ++at) {
            const std::vector<float> found = withoutThatChannel(conv.run(withOneValue(operands, at, 1e6F)));
            QCOMPARE(pixelsChanged(clean, found, toleranceFor(clean)), 9);
        }
    }

    void noStepInBrightnessHarmsTheDarkSide() {
        const Convolution conv(familyOfRow());
        const Operands plain = randomOperands(conv.op);
        const double tolerance = toleranceFor(referenceOutput(conv.op, plain));
        for (int power = 4; power < 24; ++power) {
            const float step = std::pow(1.5F, static_cast<float>(power));
            for (std::int64_t first = 4; first < 8; ++first) {
                const Operands operands =
                    changed(plain, [&](auto y, auto, auto, float value) { return y < first ? value * step : value; });
                const std::vector<float> expected = referenceOutput(conv.op, operands);
                const std::vector<float> found = conv.run(operands);
                const std::size_t dark = expected.size() / side * (side - first - 1);
                const OutputErrors check =
                    checkOutput(std::span(expected).last(dark), std::span(found).last(dark), tolerance);
                QVERIFY2(check.badCount == 0, concat("a step of ", step, " gives an error of ",
                                                     check.largestError / tolerance, " tolerances")
                                                  .c_str());
            }
        }
    }
};

QTEST_GUILESS_MAIN(WinogradGuardTest)
#include "winograd_guard_test.moc"
