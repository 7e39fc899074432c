#include "engine/formats/tuning_log.h"
#include "engine/task/error.h"
#include "engine/task/text.h"

#include <QFile>
#include <QStringEncoder>
#include <QTemporaryDir>
#include <QTest>
#include <zlib.h>

using namespace tw;

namespace {

constexpr const char* denseArguments = R"([["TENSOR", [2, 3], "float32"], ["TENSOR", [5, 3], "float32"]])";

QByteArray autoTvmLine(int tile, const char* costs = "[0.001, 0.003]", int error = 0,
                       const char* name = "dense_pack.x86", const char* arguments = denseArguments) {
    return QByteArray::fromStdString(concat("{\"input\": [\"llvm \", \"", name, "\", ", arguments,
                                            R"(, {}], "config": {"index": 0, "entity": [["tile_x", "sp", [-1, )", tile,
                                            R"(]], ["unroll", "ot", true]]}, "result": [)", costs, ", ", error,
                                            R"(, 1.5, 1600000000.5], "version": 0.2})", "\n"));
}

QByteArray cacheHeader() {
    return R"({"device_name": "Gerät", "kernel_name": "Add NaN", "problem_size": 100,)"
           "\n"
           R"("tune_params_keys": ["y", "x"], "tune_params": {"x": [1, 2, 3], "y": ["a"]}, "cache": {)";
}

QByteArray cacheEntry(int x, const char* result = R"("time": 2.0, "times": [1.0, 3.0])") {
    return QByteArray::fromStdString(concat("\n\"a,", x, "\": {\"x\": ", x, R"(, "y": "a", )", result,
                                            R"(, "timestamp": "2020-09-13 14:26:40.500000+02:00"},)"));
}

QByteArray closed(const QByteArray& cache) {
    return cache.chopped(1) + "}\n}";
}

QByteArray gzipped(QByteArray bytes) {
    z_stream stream{};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    QByteArray packed(bytes.size() + 100, 0);
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return packed.chopped(stream.avail_out);
}

TuningLog logOf(const QByteArray& bytes) {
    const QTemporaryDir folder;
    QFile file(folder.filePath("журнал.txt"));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size()) {
        qFatal("Cannot write a temporary file");
    }
    file.close();
    return readTuningLog(pathFromText(file.fileName().toStdString()));
}

/// The lines of the records, then those of the damage: "1 3 | 2".
QString linesOf(const TuningLog& log) {
    std::string lines;
    for (const LogRecord& record : log.records) {
        lines += concat(record.line, " ");
    }
    lines += "|";
    for (const DamagedLine& damage : log.damaged) {
        lines += concat(" ", damage.line);
    }
    return QString::fromStdString(lines);
}

QString contentsOf(const TuningLog& log) {
    std::string contents;
    for (const auto& [line, trial] : log.records) {
        contents += concat(trial.task, textOf(trial.config), trial.seconds.value_or(-1), "\n");
    }
    return QString::fromStdString(contents) + linesOf(log);
}

template <typename Action>
QString errorCodeOf(const Action& action) {
    try {
        action();
    } catch (const InputError& error) {
        return QString::fromStdString(error.code());
    }
    return "no error";
}

} // namespace

class TuningLogTest : public QObject {
    Q_OBJECT

private slots:
    void readsAutoTvmRecords() {
        const TuningLog log =
            logOf("# a comment\n\n// another\n" + autoTvmLine(4) + autoTvmLine(8, "[1000000000.0]", 6));
        QCOMPARE(log.format, LogFormat::AutoTvm);
        QCOMPARE(linesOf(log), "4 5 |");
        QCOMPARE(log.tasks.size(), 1U);
        QCOMPARE(log.tasks[0].target, "llvm");
        QVERIFY(log.tasks[0].id.starts_with("dense_pack_x86_"));
        const std::vector<Trial> trials = trialsOf(log);
        QCOMPARE(textOf(trials[0].config), "tile_x=[-1,4],unroll=1");
        QCOMPARE(trials[0].seconds.value(), 0.002);
        QCOMPARE(trials[0].finishedAt, 1600000000.5);
        QCOMPARE(trials[1].outcome.status, Status::BuildTimeout);
        QVERIFY(!trials[1].seconds && trials[1].samples.empty());
    }

    void tellsTemplatesApartInVersionOne() {
        const QByteArray line = R"({"i": ["cuda", "topi_nn_conv2d", [], {}, [], {"i": 7, "c": null, "t": "direct", )"
                                R"("e": [["tile_f", "sp", [4, 2]]]}], "r": [[0.25], 0, 1.0, 1535000000.0], "v": 0.1})"
                                "\n";
        const TuningLog log = logOf(line + QByteArray(line).replace("direct", "winograd") + line);
        QCOMPARE(log.tasks.size(), 2U);
        QCOMPARE(errorCodeOf([&] { trialsOf(log); }), "ambiguous_task");
        QCOMPARE(errorCodeOf([&] { trialsOf(log, "dense"); }), "unknown_task");
        QCOMPARE(trialsOf(log, log.tasks[0].id).size(), 2U);
        const Trial trial = trialsOf(log, "topi_nn_conv2d.winograd").at(0);
        QCOMPARE(textOf(trial.config), "tile_f=[4,2]");
        QCOMPARE(trial.seconds.value(), 0.25);
    }

    void countsFlopOnlyForKnownOperators() {
        const auto flop = [](const char* name, const std::string& arguments) {
            return logOf(autoTvmLine(1, "[1]", 0, name, arguments.c_str())).tasks.at(0).flop.value_or(-1);
        };
        const std::string tensors = R"([["TENSOR", [1, 4, 9, 9], "float32"], ["TENSOR", [8, 4, 3, 3], "float32"], )";
        QCOMPARE(flop("conv2d_NCHWc.x86", tensors + "[2, 1], [1, 0, 1, 0], [1, 1]]"), 2 * 8 * 4 * 9 * 5 * 7);
        QCOMPARE(flop("conv2d_nchw.cuda", tensors + R"(1, "SAME", 2])"), 2 * 8 * 4 * 9 * 9 * 9);
        QCOMPARE(flop("conv2d_nchw.cuda", tensors + "0, 0, 1]"), -1);
        QCOMPARE(flop("conv2d_nhwc.cuda", tensors + "1, 0, 1]"), -1);
        QCOMPARE(flop("dense_pack.x86", denseArguments), 2 * 2 * 3 * 5);
        QCOMPARE(flop("tutorial/matmul", denseArguments), -1);
        const std::string batches = R"([["TENSOR", [2, 3, 4], "float32"], ["TENSOR", [2, 4, 5], "float32"], )";
        QCOMPARE(flop("batch_matmul.x86", batches + R"(null, "float32", 0, 0])"), 2 * 2 * 3 * 4 * 5);
    }

    void readsKernelTunerEntries() {
        const TuningLog log =
            logOf(closed(cacheHeader() + cacheEntry(1, R"("time": 2.0, "times": [1.0, 3.0], "energy": NaN)") +
                         cacheEntry(2, R"("time": "CompilationFailedConfig")") +
                         cacheEntry(3, R"("__error__": "RuntimeFailedConfig")") + cacheEntry(4, R"("time": 1e20)")));
        QCOMPARE(log.format, LogFormat::KernelTuner);
        QCOMPARE(linesOf(log), "3 4 5 6 |");
        QCOMPARE(log.tasks.at(0).name, "Add NaN");
        QCOMPARE(log.tasks.at(0).target, "Gerät");
        const std::vector<Trial> trials = trialsOf(log);
        QCOMPARE(textOf(trials[0].config), "y=a,x=1");
        QCOMPARE(trials[0].seconds.value(), 0.002);
        QCOMPARE(trials[0].samples, (std::vector<double>{0.001, 0.003}));
        QCOMPARE(trials[0].finishedAt, 1600000000.5);
        QCOMPARE(trials[1].outcome.status, Status::BuildError);
        QCOMPARE(trials[2].outcome.status, Status::Crash);
        QCOMPARE(trials[3].outcome.status, Status::Failed);
        QVERIFY(!trials[3].seconds);
    }

    void readsTheSameHoweverItWasSaved() {
        for (const QByteArray& clean :
             {autoTvmLine(1) + autoTvmLine(2), cacheHeader() + cacheEntry(1) + cacheEntry(2)}) {
            const QString expected = contentsOf(logOf(clean));
            const QByteArray windows = QByteArray(clean).replace("\n", "\r\n");
            const auto encoded = [&](QStringConverter::Encoding encoding, QStringConverter::Flag flag) {
                return QByteArray(QStringEncoder(encoding, flag).encode(QString::fromUtf8(windows)));
            };
            for (const QByteArray& saved :
                 {windows, "\xef\xbb\xbf" + clean, QByteArray(clean).replace("\n", "\r"),
                  QByteArray(clean).replace("\n", "\r\r\n"), gzipped(clean),
                  gzipped(clean.left(99)) + gzipped(clean.mid(99)),
                  gzipped(encoded(QStringConverter::Utf16LE, QStringConverter::Flag::WriteBom)),
                  encoded(QStringConverter::Utf16BE, QStringConverter::Flag::WriteBom),
                  encoded(QStringConverter::Utf16LE, QStringConverter::Flag::Default)}) {
                QCOMPARE(contentsOf(logOf(saved)), QString(expected));
            }
        }
    }

    void reportsDamageByLineAndKeepsTheRest_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("lines");
        const auto add = [](const char* name, const QByteArray& bytes, const char* lines) {
            QTest::newRow(name) << bytes << lines;
        };
        const QByteArray line = autoTvmLine(1);
        add("log: first line", "Tuning...\n" + line, "2 | 1");
        add("log: cut lines", line + line.left(90) + "\n" + line + line.left(90), "1 3 | 2 4");
        add("log: wrong types", line + autoTvmLine(2, "\"fast\"") + autoTvmLine(3, "[]") + "[1]\n", "1 | 2 3 4");
        add("log: deep nesting", line + QByteArray(100000, '[') + QByteArray(100000, ']'), "1 | 2");
        add("log: joined", line.chopped(1) + line + "\xef\xbb\xbf" + line, "1 1 2 |");
        add("log: cut gzip", gzipped(line + line).chopped(4), "1 2 | 3");

        const QByteArray start = cacheHeader() + cacheEntry(1);
        add("cache: open", start, "3 |");
        add("cache: half-written", start + cacheEntry(2).left(20), "3 | 4");
        add("cache: cut key", start + cacheEntry(2).left(3) + cacheEntry(3), "3 5 | 4");
        add("cache: cut entry", closed(start + cacheEntry(2).left(21) + cacheEntry(3)), "3 5 | 4");
        add("cache: lost brace", closed(start + cacheEntry(2).chopped(2) + "," + cacheEntry(3)), "3 5 | 4");
        add("cache: stray brace", closed(start + "}" + cacheEntry(2)), "3 4 |");
        add("cache: lost knob", start + cacheEntry(2).replace("\"y\"", "\"z\"") + cacheEntry(3), "3 5 | 4");
        add("cache: bad time", start + cacheEntry(2, R"("time": -1)") + cacheEntry(3, R"("time": "2")"), "3 | 4 5");
        add("cache: two joined", closed(start) + "\n" + closed(start), "3 | 5");
        add("cache: sorted keys", R"({"cache": {"1": {"time": 1, "x": 1}}, "tune_params_keys": ["x"]})", "1 |");
    }
    void reportsDamageByLineAndKeepsTheRest() {
        QFETCH(const QByteArray, bytes);
        QTEST(linesOf(logOf(bytes)), "lines");
    }

    void everyPrefixOfACacheGivesItsWholeEntries() {
        const QByteArray cache = closed(cacheHeader() + cacheEntry(1) + cacheEntry(2));
        for (qsizetype size = 0; size <= cache.size(); ++size) {
            const QByteArray prefix = cache.left(size);
            const qsizetype whole = prefix.count("00\"}");
            if (whole == 0) {
                QVERIFY(errorCodeOf([&] { logOf(prefix); }) != "no error");
            } else {
                QCOMPARE(std::ssize(logOf(prefix).records), whole);
            }
        }
    }

    void refusesWhatItCannotUse() {
        const auto refusal = [](const QByteArray& bytes) { return errorCodeOf([&] { logOf(bytes); }); };
        QCOMPARE(refusal(""), "empty_log");
        QCOMPARE(refusal(cacheHeader()), "empty_log");
        QCOMPARE(refusal(cacheHeader().replace("[1, 2, 3]", "[1, 2,") + cacheEntry(1)), "damaged_log");
        QCOMPARE(refusal("\x1f\x8b, not gzip"), "damaged_log");
        QCOMPARE(refusal("x,time\n1,2\n"), "unknown_format");
        QCOMPARE(refusal(R"({"i": [[], []], "r": [[1], 0, 1, 1], "v": "v0.6"})"), "empty_log");
        const QTemporaryDir folder;
        const std::filesystem::path path = pathFromText(folder.path().toStdString());
        QCOMPARE(errorCodeOf([&] { readTuningLog(path); }), "unreadable_file");
        QCOMPARE(errorCodeOf([&] { readTuningLog(path / "missing"); }), "unreadable_file");
    }

    void readsRealFiles_data() {
        QTest::addColumn<int>("records");
        QTest::addColumn<int>("failures");
        QTest::addColumn<double>("bestMilliseconds");
        QTest::newRow("spaces/3700x_vgg16_conv7.log.gz") << 1600 << 23 << 12.78;
        QTest::newRow("spaces/convolution_milo_A100.json.gz") << 4362 << 161 << 0.5536;
        QTest::newRow("spaces/pnpoly_RTX_3090.json.gz") << 4092 << 330 << 7.224;
        QTest::newRow("kerneltuner/open_cache_1000.json") << 898 << 0 << 10.16;
        QTest::newRow("kerneltuner/test_cache_file.json") << 15 << 0 << 0.03176;
    }
    void readsRealFiles() {
        if (!qEnvironmentVariableIsSet("TUNEWRIGHT_TEST_DATA")) {
            QSKIP("TUNEWRIGHT_TEST_DATA is not set");
        }
        const TuningLog log = readTuningLog(pathFromText(qEnvironmentVariable("TUNEWRIGHT_TEST_DATA").toStdString()) /
                                            QTest::currentDataTag());
        QVERIFY(log.damaged.empty());
        int failures = 0;
        double best = HUGE_VAL;
        for (const Trial& trial : trialsOf(log)) {
            failures += trial.outcome.ok() ? 0 : 1;
            best = std::min(best, trial.seconds.value_or(HUGE_VAL));
        }
        QTEST(static_cast<int>(log.records.size()), "records");
        QTEST(failures, "failures");
        QFETCH(const double, bestMilliseconds);
        QVERIFY(std::abs(best * 1000 / bestMilliseconds - 1) < 1e-3);
    }
};

QTEST_APPLESS_MAIN(TuningLogTest)
#include "test_tuning_log.moc"
