#include "engine/runner/reference.h"

#include <QTest>

#include <cmath>

using namespace tw;
using Floats = std::vector<float>;

namespace {

/// The definition, with no thought for speed.
Floats plainConvolution(const Conv2d& conv, const Operands& operands) {
    const std::int64_t depth = conv.ci / conv.groups;
    const std::int64_t height = conv.h.outputs();
    const std::int64_t width = conv.w.outputs();
    Floats output(conv.n * height * width * conv.co);
    for (std::int64_t i = 0; i < std::ssize(output); ++i) {
        const std::int64_t co = i % conv.co, ox = i / conv.co % width, oy = i / conv.co / width % height;
        const std::int64_t image = i / conv.co / width / height;
        const std::int64_t terms = depth * conv.h.kernel * conv.w.kernel;
        double sum = 0;
        for (std::int64_t term = 0; term < terms; ++term) {
            const std::int64_t kx = term % conv.w.kernel, ky = term / conv.w.kernel % conv.h.kernel;
            const std::int64_t ci = co / (conv.co / conv.groups) * depth + term / conv.w.kernel / conv.h.kernel;
            const std::int64_t y = oy * conv.h.stride + ky * conv.h.dilation - conv.h.padBefore;
            const std::int64_t x = ox * conv.w.stride + kx * conv.w.dilation - conv.w.padBefore;
            if (y >= 0 && y < conv.h.size && x >= 0 && x < conv.w.size) {
                sum += static_cast<double>(operands.constants[0][co * terms + term]) *
                       operands.inputs[0][((image * conv.h.size + y) * conv.w.size + x) * conv.ci + ci];
            }
        }
        output[i] = static_cast<float>(sum);
    }
    return output;
}

Operands mirrored(Operands operands) {
    for (Floats& input : operands.inputs) {
        std::ranges::transform(input, input.begin(), std::negate<>());
    }
    return operands;
}

/// The share of the outputs that the runner would find wrong, with one sign of the inputs or the other, if a kernel
/// computed `computed` on the spoilt operands.
double shareCaught(const Operator& op, const Operator& computed, const std::function<void(Operands&)>& spoil) {
    const Expectation expectation = expectationFor(op);
    Operands operands = randomOperands(op, expectation.seed);
    spoil(operands);
    const Floats found = referenceOutput(computed, operands);
    const Floats mirroredFound = referenceOutput(computed, mirrored(operands));
    int caught = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const auto differs = [&](const Floats& expected, const Floats& values) {
            return !expected.empty() && std::abs(expected[i] - values[i]) > expectation.tolerance;
        };
        caught += differs(expectation.output, found) || differs(expectation.mirroredOutput, mirroredFound) ? 1 : 0;
    }
    return caught / static_cast<double>(found.size());
}

} // namespace

Q_DECLARE_METATYPE(Epilogue)

class ReferenceTest : public QObject {
    Q_OBJECT

private slots:
    void multipliesMatrices() {
        QCOMPARE(referenceOutput({Matmul{2, 1, 3, 2}}, {{{1, 2, 3, 4}, {1, 2, 3, 4, 5, 6, 0, 1, 0, -1, 0, 2}}, {}}),
                 (Floats{9, 12, 15, -4, 3, 8}));
        QCOMPARE(referenceOutput({Dense{2, 3, 2}}, {{{1, 2, 3, 4}}, {{1, 2, 3, 4, 5, 6}}}),
                 (Floats{5, 11, 17, 11, 25, 39}));
    }

    void sumsInDoublePrecision() {
        QCOMPARE(referenceOutput({Dense{1, 1, 3}}, {{{1e9F, 1, -1e9F}}, {{1, 1, 1}}}), Floats{1});
    }

    void appliesEachEpilogue() {
        // The sums are 4 and -6, or 5 and -4 with the bias.
        const Operands operands = {{{2}, {-7, 1}}, {{2, -3}, {1, 2}, {0.5, 2}}};
        const auto output = [&](Activation activation, Residual residual) {
            return referenceOutput({Dense{1, 2, 1}, {true, activation, -1, 3, residual}}, operands);
        };
        QCOMPARE(output(Activation::None, Residual::None), (Floats{5, -4}));
        QCOMPARE(output(Activation::Relu, Residual::None), (Floats{5, 0}));
        QCOMPARE(output(Activation::Clip, Residual::None), (Floats{3, -1}));
        QCOMPARE(output(Activation::PRelu, Residual::None), (Floats{5, -8}));
        QCOMPARE(output(Activation::PRelu, Residual::BeforeActivation), (Floats{-1, -6}));
        QCOMPARE(output(Activation::Relu, Residual::AfterActivation), (Floats{-2, 1}));
    }

    void convolvesByTheDefinition() {
        for (const Conv2d& conv : {Conv2d{2, 6, 9, 3, {9, 3, 2, 1, 0, 1}, {11, 2, 1, 3, 2, 1}},
                                   Conv2d{1, 5, 10, 5, {7, 5, 1, 2, 4, 4}, {3, 1, 3, 1, 2, 2}},
                                   Conv2d{1, 33, 47, 1, {29, 3, 1, 1, 1, 1}, {31, 3, 1, 1, 1, 1}}}) {
            const Operands operands = randomOperands({conv});
            const Floats found = referenceOutput({conv}, operands);
            const Floats expected = plainConvolution(conv, operands);
            QCOMPARE(found.size(), expected.size());
            QCOMPARE(checkOutput(expected, found, 1e-6).badCount, 0U);
        }
    }

    void noEpilogueHidesAnError_data() {
        constexpr float none = std::numeric_limits<float>::max();
        QTest::addColumn<Epilogue>("epilogue");
        QTest::newRow("none") << Epilogue{};
        QTest::newRow("relu") << Epilogue{true, Activation::Relu};
        QTest::newRow("relu, residual") << Epilogue{true, Activation::Relu, 0, 0, Residual::BeforeActivation};
        QTest::newRow("prelu") << Epilogue{true, Activation::PRelu};
        QTest::newRow("relu6") << Epilogue{true, Activation::Clip, 0, 6, Residual::AfterActivation};
        QTest::newRow("narrow clip") << Epilogue{true, Activation::Clip, -0.001F, 0.001F};
        QTest::newRow("distant clip") << Epilogue{true, Activation::Clip, 20, 30};
        QTest::newRow("open clip") << Epilogue{false, Activation::Clip, -100, none};
    }

    void noEpilogueHidesAnError() {
        QFETCH(Epilogue, epilogue);
        constexpr std::int64_t depth = 4096;
        const Operator op{Dense{24, 40, depth}, epilogue};
        QCOMPARE(shareCaught(op, op, [](Operands&) {}), 0.0);

        const double droppedTerm = shareCaught(op, op, [](Operands& operands) {
            for (std::size_t i = depth - 1; i < operands.inputs[0].size(); i += depth) {
                operands.inputs[0][i] = 0;
            }
        });
        QVERIFY2(droppedTerm > 0.9, QByteArray::number(droppedTerm));

        std::vector<Operator> lacking(5, op);
        lacking[0].epilogue.bias = false;
        lacking[1].epilogue.activation = Activation::None;
        lacking[2].epilogue.residual = Residual::None;
        if (epilogue.activation == Activation::Clip) {
            lacking[3].epilogue.clipMin = -std::numeric_limits<float>::max();
            lacking[4].epilogue.clipMax = std::numeric_limits<float>::max();
        }
        for (const Operator& computed : lacking) {
            QVERIFY(computed == op || shareCaught(op, computed, [](Operands&) {}) > 0);
        }
    }

    void aFarBoundDoesNotHideTheNearOne() {
        for (const auto& [low, high, wrongLow, wrongHigh] :
             {std::array{-1e9F, 6.0F, -1e9F, 0.0F}, {1e-6F, 1.0F, 0.0F, 1.0F}, {1e4F, 1e4F + 6, 1e4F, 1e4F + 5.5F}}) {
            const Operator op{Dense{24, 40, 64}, {true, Activation::Clip, low, high}};
            const Expectation expectation = expectationFor(op);
            const auto badCountOf = [&](const Operator& computed) {
                const Floats found = referenceOutput(computed, randomOperands(op, expectation.seed));
                return checkOutput(expectation.output, found, expectation.tolerance, exactValuesOf(op)).badCount;
            };
            QCOMPARE(badCountOf(op), 0U);
            QVERIFY(badCountOf({op.shape, {true, Activation::Clip, wrongLow, wrongHigh}}) > 0);
        }
    }

    void aLoneDotProductPassesInAnyOrder() {
        for (std::int64_t k = 4000; k < 4400; ++k) {
            const Operator op{Dense{1, 1, k}};
            const Expectation expectation = expectationFor(op);
            const Operands operands = randomOperands(op, expectation.seed);
            float sum = 0;
            for (std::int64_t i = k - 1; i >= 0; --i) {
                sum += operands.inputs[0][i] * operands.constants[0][i];
            }
            QCOMPARE(checkOutput(expectation.output, {&sum, 1}, expectation.tolerance).badCount, 0U);
            sum -= operands.inputs[0][0] * operands.constants[0][0];
            QCOMPARE(checkOutput(expectation.output, {&sum, 1}, expectation.tolerance).badCount, 1U);
        }
    }

    void findsTheFirstBadValue() {
        const Floats expected = {1, -200, 3, 4};
        QCOMPARE(toleranceFor(expected), 0.02);
        const OutputErrors check = checkOutput(expected, Floats{1.01F, -200, 3.5F, 4.25F}, 0.02);
        QCOMPARE(check.firstBad.value(), 2U);
        QCOMPARE(check.badCount, 2U);
        QCOMPARE(check.largestError, 0.5);
        QCOMPARE(checkOutput(expected, Floats{1, std::nanf(""), 3, HUGE_VALF}, 0.02).badCount, 2U);
    }
};

QTEST_APPLESS_MAIN(ReferenceTest)
#include "reference_test.moc"
