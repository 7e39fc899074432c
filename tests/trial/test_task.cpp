#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/choices.h"
#include "engine/trial/target.h"
#include "engine/trial/task.h"
#include "engine/trial/trial.h"

#include <QRegularExpression>
#include <QTest>

#include <array>
#include <locale>
#include <set>

using namespace tw;

namespace {

constexpr std::array canonicalSpecs = {
    "matmul:m=1,n=2,k=3",
    "matmul:m=1,n=2,k=3,batch=4",
    "dense:m=1,n=2,k=3",
    "dense:m=1,n=2,k=3,bias=1,act=relu",
    "dense:m=1,n=2,k=3,residual=1",
    "dense:m=1,n=2,k=3,act=prelu,residual=after",
    "dense:m=1,n=2,k=3,act=clip,min=-0.1,max=6",
    "dense:m=1,n=2,k=3,act=clip,max=1e+30",
    "dense:m=1,n=2,k=3,act=clip,min=1e-45",
    "conv2d:h=9,w=8,ci=4,co=6,k=3",
    "conv2d:h=9,w=8,ci=4,co=6,k=3,n=2,stride=2,pad=1,dilation=2,groups=2,bias=1,act=relu,residual=1",
    "conv2d:h=9,w=8,ci=4,co=6,kh=1,kw=3,stride_h=1,stride_w=2,pad_left=1,pad_bottom=2,dilation_h=2,dilation_w=1",
};

template <typename Action>
QString refusalOf(const Action& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "no refusal";
}

QString shapesOf(const std::vector<TensorInfo>& tensors) {
    QStringList parts;
    for (const TensorInfo& tensor : tensors) {
        parts << QString::fromStdString(tensor.name);
        for (const std::int64_t size : tensor.shape) {
            parts << QString::number(size);
        }
    }
    return parts.join(' ');
}

/// Unrolling must divide the tile, and means nothing to the plain algorithm.
Space smallSpace() {
    Space space;
    space.knobs = {{"algorithm", {"tiled", "plain"}},
                   {"tile", {std::int64_t{4}, std::int64_t{6}}},
                   {"unroll", {std::int64_t{1}, std::int64_t{4}}},
                   {"share", {0.5, 0.25}}};
    space.constraints = {{"unroll divides tile", [](const Point& point) { return point[1] == 0 || point[2] == 0; }}};
    space.normalise = [](Point& point) { point[2] = point[0] == 1 ? 0 : point[2]; };
    space.baseline = {0, 0, 1, 0};
    return space;
}

struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
};

} // namespace

class TaskValues : public QObject {
    Q_OBJECT

private slots:
    void specsRoundTrip() {
        for (const char* spec : canonicalSpecs) {
            QCOMPARE(specOf(parseOperator(spec)), spec);
        }
    }

    void equalOperatorsAreSpelledAlike_data() {
        QTest::addColumn<QString>("given");
        QTest::addColumn<QString>("canonical");
        const auto row = [](const char* given, const char* canonical) { QTest::newRow(given) << given << canonical; };
        row(" dense : k = 3, n=2 ,m=1,", "dense:m=1,n=2,k=3");
        row("dense:m=1,n=2,k=3,bias=0,act=none,residual=0", "dense:m=1,n=2,k=3");
        row("dense:m=1,n=2,k=3,residual=after", "dense:m=1,n=2,k=3,residual=1");
        row("dense:m=1,n=2,k=3,act=clip,min=-0,max=6.0", "dense:m=1,n=2,k=3,act=clip,min=0,max=6");
        row("matmul:m=1,n=2,k=3,batch=1", "matmul:m=1,n=2,k=3");
        row("conv2d:h=9,w=8,ci=4,co=6,kh=3,kw=3,stride_h=2,stride_w=2", "conv2d:h=9,w=8,ci=4,co=6,k=3,stride=2");
        row("conv2d:h=9,w=8,ci=4,co=6,k=3,kw=1,pad=1,pad_top=0",
            "conv2d:h=9,w=8,ci=4,co=6,kh=3,kw=1,pad_left=1,pad_bottom=1,pad_right=1");
    }

    void equalOperatorsAreSpelledAlike() {
        QFETCH(QString, given);
        QFETCH(QString, canonical);
        const Operator op = parseOperator(given.toStdString());
        QCOMPARE(QString::fromStdString(specOf(op)), canonical);
        QCOMPARE(op, parseOperator(canonical.toStdString()));
    }

    void badSpecsAreRefused_data() {
        QTest::addColumn<QString>("spec");
        QTest::addColumn<QString>("problem");
        const auto row = [](const char* spec, const char* problem) { QTest::newRow(spec) << spec << problem; };
        row("gemm:m=1", "'gemm' is not an operator");
        row("dense", "dense lacks m, n, k");
        row("conv2d:h=9,w=8,ci=4,co=6,kh=3", "conv2d lacks k");
        row("dense:m=1,n=2,k", "'k' is not a key with a value");
        row("dense:m=1,m=1", "'m' is given twice");
        row("dense:m=1,n=2,k=3,batch=2", "dense has no key 'batch'");
        row("matmul:m=1,n=2,k=3,bias=1", "matmul has no key 'bias'");
        row("dense:m=0,n=2,k=3", "m is 0");
        row("dense:m=1,n=-2,k=3", "n is -2");
        row("dense:m=1.5,n=2,k=3", "give a whole number");
        row("dense:m=99999999999999999999,n=2,k=3", "far too large");
        row("dense:m=9223372036854775807,n=2,k=3", "give a value from 1 to 16777216");
        row("dense:m=100000,n=100000,k=1", "larger than 4 GiB");
        row("dense:m=30000,n=30000,k=30000", "more than 10^13 operations");
        row("dense:m=1,n=2,k=3,act=mish", "give one of none, relu, clip, prelu, hard_swish, gelu");
        row("dense:m=1,n=2,k=3,act=clip", "act=clip goes together with min, max or both");
        row("dense:m=1,n=2,k=3,min=0", "act=clip goes together with min, max or both");
        row("dense:m=1,n=2,k=3,act=clip,min=nan", "give a finite number");
        row("dense:m=1,n=2,k=3,act=clip,min=1e99", "give a finite number");
        row("dense:m=1,n=2,k=3,act=clip,min=2,max=1", "clip range is empty");
        row("conv2d:h=9,w=8,ci=4,co=6,k=3,stride=0", "stride is 0");
        row("conv2d:h=9,w=8,ci=4,co=6,k=3,pad=-1", "padding is -1");
        row("conv2d:h=9,w=8,ci=4,co=6,k=3,groups=4", "divides both ci (4) and co (6)");
        row("conv2d:h=9,w=8,ci=4,co=6,k=3,dilation=4", "spans 9 pixels but w with its padding is only 8");
        row("conv2d:h=1,w=1,ci=1,co=1,k=1,pad=16777216,stride=16777216", "X with its padding");
    }

    void badSpecsAreRefused() {
        QFETCH(QString, spec);
        QFETCH(QString, problem);
        const QString refusal = refusalOf([&] { parseOperator(spec.toStdString()); });
        QVERIFY2(refusal.contains(problem), qPrintable(refusal));
    }

    void specsIgnoreTheLocale() {
        const std::locale before = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
        const auto restore = qScopeGuard([&] { std::locale::global(before); });
        constexpr const char* spec = "dense:m=1,n=2,k=3,act=clip,max=0.5";
        QCOMPARE(specOf(parseOperator(spec)), spec);
    }

    void idsAreDistinctNames() {
        const QRegularExpression name("^[a-z0-9_]+$");
        std::set<std::string> ids;
        for (const char* spec : canonicalSpecs) {
            const std::string id = taskIdOf(parseOperator(spec));
            QVERIFY2(name.match(QString::fromStdString(id)).hasMatch(), id.c_str());
            ids.insert(id);
        }
        QCOMPARE(ids.size(), canonicalSpecs.size());
    }

    // Studies and exported symbols hold ids, so they must never change.
    void idsAreStable() {
        QCOMPARE(shortHash("foobar"), "85944171f73967e8"); // FNV-1a's published test value
        QCOMPARE(taskIdOf(parseOperator("dense:m=128,n=768,k=768")), "dense_128x768x768_dc84d10e");
        QCOMPARE(taskIdOf(parseOperator("conv2d:h=56,w=56,ci=64,co=64,k=3,pad=1")), "conv3x3_56x56_64to64_6d335f80");
    }

    void tensorsAndFlopFollowFromTheSpec() {
        const Operator conv = parseOperator(
            "conv2d:h=9,w=8,ci=4,co=6,kh=3,kw=2,n=2,stride=2,pad_top=2,groups=2,bias=1,act=prelu,residual=1");
        QCOMPARE(shapesOf(inputsOf(conv)), "X 2 9 8 4 residual 2 5 4 6");
        QCOMPARE(shapesOf(constantsOf(conv)), "W 6 2 3 2 bias 6 slope 6");
        QCOMPARE(shapesOf({outputOf(conv)}), "Y 2 5 4 6");
        QCOMPARE(flopOf(conv), 2 * (2 * 5 * 4 * 6) * (2 * 3 * 2));

        const Operator matmul = parseOperator("matmul:m=2,n=3,k=5,batch=7");
        QCOMPARE(shapesOf(inputsOf(matmul)), "A 7 2 5 B 7 5 3");
        QVERIFY(constantsOf(matmul).empty());
        QCOMPARE(taskFor(matmul, 3), (Task{taskIdOf(matmul), specOf(matmul), 3, 420}));
        QCOMPARE(shapesOf(constantsOf(parseOperator("dense:m=2,n=3,k=5"))), "W 3 5");
    }

    void validPointsAreNormalAndKeepTheConstraints() {
        const Space space = smallSpace();
        QCOMPARE(space.cartesianSize(), 16.0);
        QVERIFY(space.isValid(space.baseline));
        QCOMPARE(space.brokenBy({0, 1, 1, 0})->description, "unroll divides tile");
        QVERIFY(!space.repaired({0, 1, 1, 0}));
        QVERIFY(!space.isValid({1, 0, 1, 0}));
        QCOMPARE(space.repaired({1, 1, 1, 0}), (Point{1, 1, 0, 0}));
    }

    void configsKeepTheirMeaningWhenASpaceChanges() {
        Space space = smallSpace();
        const Config config = space.configAt({0, 1, 0, 1});
        QCOMPARE(textOf(config), "algorithm=tiled,tile=6,unroll=1,share=0.25");
        std::swap(space.knobs[0], space.knobs[1]);
        QCOMPARE(space.pointOf(config), (Point{1, 0, 0, 1}));
        space.knobs[3].values.pop_back();
        QVERIFY(!space.pointOf(config));
        space.knobs.pop_back();
        QVERIFY(!space.pointOf(config));
    }

    void pointsAreReadOverTheBaseline() {
        const Space space = smallSpace();
        QCOMPARE(parsePoint(space, ""), space.baseline);
        QCOMPARE(parsePoint(space, "share=0.25, tile = 6"), (Point{0, 1, 1, 1}));
        QCOMPARE(refusalOf([&] { parsePoint(space, "tile=5"); }), "'5' is not a value of tile; use one of 4, 6.");
        QVERIFY(refusalOf([&] { parsePoint(space, "size=4"); }).contains("algorithm, tile, unroll, share"));
    }

    /// Or a study of a release would lose its trials on a machine that has those instructions.
    void onlyIntegerWorkTakesProductsOfBytes() {
        for (const auto& [machine, floats, integers] : {std::array{"sse2", "sse2", "sse2"},
                                                        {"avx2", "avx2", "avx2"},
                                                        {"avxvnni", "avx2", "avxvnni"},
                                                        {"avx512+avxvnni", "avx512", "avx512"},
                                                        {"avxvnni+avx512vnni", "avx512", "avx512vnni"},
                                                        {"i8mm", "neon", "dotprod"}}) {
            QCOMPARE(nameOf(usualTarget(parseTarget(machine), false).isa), floats);
            QCOMPARE(nameOf(usualTarget(parseTarget(machine), true).isa), integers);
        }
    }

    void typesAreSpelledAndChecked() {
        for (const char* spec :
             {"dense:m=1,n=2,k=3,type=bf16", "dense:m=1,n=2,k=33,type=w4,block=32,zeros=1",
              "dense:m=5,n=2,k=3,bias=1,type=i8,ranges=rows", "conv2d:h=4,w=4,ci=2,co=2,k=3,type=i8,x=i8,y=u8"}) {
            QCOMPARE(specOf(parseOperator(spec)), spec);
        }
        for (const auto& [spec, words] :
             {std::pair("dense:m=1,n=2,k=3,type=int8", "give one of f32, f16, bf16, w8, w4, i8"),
              {"dense:m=1,n=2,k=3,y=u8", "has no key 'y'"},
              {"matmul:m=1,n=2,k=3,type=i8", "has no key 'type'"},
              {"conv2d:h=4,w=4,ci=2,co=2,k=3,type=w4", "Only a dense"},
              {"dense:m=1,n=2,k=3,type=w8,block=-1", "block is -1"},
              {"dense:m=1,n=2,k=3,type=i8,y=i32,bias=1", "bare sums"},
              {"dense:m=1,n=2,k=3,type=i8,y=u8,ranges=rows", "gives float32"},
              {"dense:m=1,n=2,k=33026,type=i8", "can overflow 32 bits"}}) {
            QVERIFY2(refusalOf([text = spec] { parseOperator(text); }).contains(words), spec);
        }
    }

    void targetsRoundTrip() {
        for (const Isa isa :
             {Isa::Sse2, Isa::Avx2, Isa::Avx512, Isa::Neon, Isa::AvxVnni, Isa::Avx512Vnni, Isa::Dotprod, Isa::I8mm}) {
            for (const Os os : {Os::Linux, Os::Windows, Os::MacOs}) {
                QCOMPARE(parseTarget(nameOf(Target{isa, os})), (Target{isa, os}));
                QCOMPARE(parseTarget(nameOf(isa), os), (Target{isa, os}));
            }
        }
        QVERIFY(refusalOf([] { parseTarget("avx2-beos"); }).contains("'avx2-beos' is not a target"));
        for (const char* text : {"", "-linux", "avx2+neon", "avx2+", "avx2+avx512", "avx2-"}) {
            QVERIFY(refusalOf([&] { parseTarget(text); }).contains("use sse2, avx2, avx512, avxvnni, "));
        }
        QCOMPARE(parseTarget("avx512").lanes(), 16);
        QCOMPARE(parseTarget("neon").vectorRegisters(), 32);
    }

    void machinesRunOnlyTheirOwnKindOfCode() {
        const auto runs = [](const char* machine, const char* code) {
            return canRun(parseTarget(machine), parseTarget(code));
        };
        QVERIFY(runs("avx512", "avx2") && runs("avx2", "avx2") && runs("neon", "neon"));
        QVERIFY(!runs("avx2", "avx512") && !runs("neon", "sse2") && !runs("avx512", "neon"));
        QVERIFY(!runs("avx2-linux", "avx2-windows"));
    }

    void statusesHaveTheirPublicNames() {
        std::vector<std::string> names;
        for (const Status status : allStatuses()) {
            names.emplace_back(nameOf(status));
            QCOMPARE(statusNamed(names.back()), status);
        }
        QCOMPARE(join(names, " "), "ok invalid_config build_error build_timeout load_error crash run_timeout "
                                   "out_of_memory wrong_result failed");
        QVERIFY(!statusNamed("fine"));
        QCOMPARE(phaseNamed(nameOf(Phase::Link)), Phase::Link);
    }

    void aFailureHasNoSpeed() {
        QCOMPARE(gflopsOf(4'000'000'000, 2.0), 2.0);
        QVERIFY(!gflopsOf(100, std::nullopt) && !gflopsOf(100, 0.0) && !gflopsOf(std::nullopt, 1.0));
    }

    void pathsKeepEveryLetter() {
        QCOMPARE(pathText(pathFromText("é 模型")), "é 模型");
        QCOMPARE(concat(pathFromText("é"), ':', 3, " ", 0.1F), "é:3 0.1");
    }
};

QTEST_GUILESS_MAIN(TaskValues)
#include "test_task.moc"
