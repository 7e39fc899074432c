// A language model with a cache and open sizes, from `tasks` to a program that generates text.
#include "engine/base/platform/host.h"
#include "engine/trial/npy.h"
#include "tests/compiler/program/compiled_model.h"
#include "tests/end_to_end/cli.h"

#include <QStandardPaths>
#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

class TestSizedExport : public QObject {
    Q_OBJECT

    Cli cli_;
    const QString ranges_ = " --dim length=1..64 --dim past=0..63";

    static Tensor tokensOf(const graph::Integers& ids) {
        return tensorOf({ElementType::I64, {1, std::ssize(ids)}}, ids);
    }

    void writeTokens(const graph::Integers& ids) const {
        writeFile(cli_.folder / "ids.npy", npyBytes(tokensOf(ids), std::as_bytes(std::span(ids))));
    }

    Result compile(const QString& source) const {
        return runProgram(cli_, C_COMPILER,
                          "-std=c99 -Wall -Wextra -Werror -pthread -Iout/include \"" + source +
                              "\" out/lib/libnet.a -o program");
    }

    Result runBuilt(const QString& arguments) const {
        return runProgram(cli_, qtText(cli_.folder / "program"), "out/net.weights " + arguments);
    }

    /// Without a cache, and without generated code: the whole text is folded anew for each token.
    QString greedyTokens(graph::Integers text, int count) const {
        QStringList made;
        const Tensor noPast = noiseOf({1, 2, 0, 8});
        while (made.size() < count) {
            const NamedTensors inputs{{"input_ids", tokensOf(text)}, {"past_key_0", noPast}, {"past_value_0", noPast}};
            const ModelOptions sizes{{{"length", std::ssize(text)}, {"past", 0}}};
            const Floats logits = foldedOutputs(cli_.folder / "net.onnx", inputs, sizes)[0].floats();
            const auto last = std::span(logits).last(logits.size() / text.size());
            text.push_back(std::ranges::max_element(last) - last.begin());
            made << QString::number(text.back());
        }
        return made.join(' ');
    }

private slots:
    void initTestCase() {
        fs::copy_file(pathFromText(MODELS) / "gpt2_cache_dynamo.onnx", cli_.folder / "net.onnx");
        const Result tuned = cli_("tune net.onnx --study net.tw --trials-per-task 2" + ranges_);
        VERIFY_STATUS(tuned, 0);
        VERIFY_CONTAINS(tuned.err + tuned.out, "can be exported");
        VERIFY_STATUS(cli_("export --study net.tw --format model --name net --out out"), 0);
    }

    void theHeaderGivesTypesAndRanges() {
        const QString header = QString::fromStdString(contentsOf(cli_.folder / "out/include/net.h"));
        for (const char* part : {"input_ids, 1 x length, int64", "sizes[0]  length, from 1 to 64",
                                 "sizes[1]  past, from 0 to 63", "1 x 2 x (past + length) x 8", "int net_run_sized("}) {
            VERIFY_CONTAINS(header, part);
        }
    }

    void resumingKeepsTheRanges() {
        const qsizetype tasks = cli_("best --study net.tw --json").rows().size();
        QVERIFY(tasks > 1);
        VERIFY_STATUS(cli_("resume --study net.tw --trials 1"), 0);
        QCOMPARE(cli_("best --study net.tw --json").rows().size(), tasks);
        QCOMPARE(cli_("evaluate --study net.tw --time 10ms --json --dim length=64 --dim past=0").json()["sizes"],
                 (QJsonObject{{"length", 64}, {"past", 0}}));
    }

    void bothExamplesRunAndAgree() {
        const QString python = QStandardPaths::findExecutable("python3");
        if (hostTarget().os == Os::Windows || python.isEmpty()) {
            QSKIP("It needs python3, and the compiler's options are for POSIX.");
        }
        VERIFY_STATUS(compile("out/examples/net/main.c"), 0);
        const Result fromC = runBuilt({});
        VERIFY_STATUS(fromC, 0);
        VERIFY_CONTAINS(fromC.out, "Output 2 starts with");
        QCOMPARE(runProgram(cli_, python, "out/examples/net/main.py").out, fromC.out);
    }

    void theCacheGivesTheTokensOfTheWholeText() {
        if (hostTarget().os == Os::Windows) {
            QSKIP("The compiler's options are for POSIX.");
        }
        VERIFY_STATUS(compile(qtText(programFolder() / "examples/generate/generate.c")), 0);
        for (const graph::Integers& prompt : {graph::Integers{7}, {3, 41, 18, 29, 5}}) {
            const QString ids = QString::fromStdString(join(prompt, " ", std::identity()));
            QCOMPARE(runBuilt("12 " + ids).out.trimmed(), greedyTokens(prompt, 12));
        }
        VERIFY_CONTAINS(runBuilt("12 3 50").err, "outside the model's tables");
        VERIFY_CONTAINS(runBuilt("70 3").err, "longer than");
    }

    void evaluateTakesItsSizesFromTheFiles() {
        writeTokens({3, 41, 18});
        const Result result = cli_("evaluate --study net.tw --time 10ms --json --input ids.npy --dim past=2");
        VERIFY_STATUS(result, 0);
        QCOMPARE(result.json()["sizes"], (QJsonObject{{"length", 3}, {"past", 2}}));
    }

    void badSizesAndIndicesAreRefused() {
        writeTokens({3, 50, 18});
        const std::map<QString, QString> refusals = {{"--input ids.npy", "outside its table"},
                                                     {"--input ids.npy --dim length=4", "is 1x4"},
                                                     {"--dim length=64 --dim past=1", "past"},
                                                     {"--dim lenght=2", "can set batch, length, past"}};
        for (const auto& [options, words] : refusals) {
            const Result result = cli_("evaluate --study net.tw --time 10ms " + options);
            VERIFY_CONTAINS(result.err, words);
            VERIFY_STATUS(result, 2);
        }
    }
};

QTEST_GUILESS_MAIN(TestSizedExport)
#include "test_sized_export.moc"
