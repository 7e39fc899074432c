#include "engine/base/qt/text_file.h"
#include "engine/trial/facts.h"
#include "tests/interchange/log_samples.h"

#include <QRegularExpression>
#include <QStringEncoder>
#include <QTest>

#include <algorithm>

using namespace tw;
using namespace tw::test;

class TuningLogTest : public QObject {
    Q_OBJECT

private slots:
    void readsAutoTvmRecords() {
        const TuningLog log =
            logOf("# a comment\n\n// another\n" + autoTvmLine(4) + autoTvmLine(8, "[1000000000.0]", 6));
        QCOMPARE(log.tasks.at(0).format, "autotvm");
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
        QCOMPARE(log.tasks.at(0).format, "kernel_tuner");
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

    void findsOurOwnOperatorForTvms() {
        const auto own = [](const char* name, const std::string& arguments) {
            const LogTask task = logOf(autoTvmLine(1, "[1]", 0, name, arguments.c_str())).tasks.at(0);
            return task.counterpart && flopOf(*task.counterpart) == task.flop ? specOf(*task.counterpart) : "none";
        };
        const auto spec = [](const char* text) { return specOf(parseOperator(text)); };
        const auto tensors = [](const char* a, const char* b) {
            return concat(R"([["TENSOR", )", a, R"(, "float32"], ["TENSOR", )", b, R"(, "float32"], )");
        };
        const std::string conv = spec("conv2d:h=9,w=9,ci=4,co=8,k=3,pad=1");
        QCOMPARE(own("conv2d_NCHWc.x86", tensors("[1, 2, 9, 9, 2]", "[2, 2, 3, 3, 2, 4]") + "1, 1, 1]"), conv);
        QCOMPARE(own("conv2d_nhwc.gpu", tensors("[1, 9, 9, 4]", "[3, 3, 4, 8]") + R"(1, "SAME", 1])"), conv);
        QCOMPARE(own("topi_nn_conv2d", tensors("[1, 4, 9, 9]", "[8, 4, 3, 3]") + R"([1, 1], [1, 1], "NCHW"])"), conv);
        QCOMPARE(own("depthwise_conv2d_nchw.cuda", tensors("[1, 4, 9, 9]", "[4, 2, 3, 3]") + "1, 0, 1]"),
                 spec("conv2d:h=9,w=9,ci=4,co=8,k=3,groups=4"));
        QCOMPARE(own("batch_matmul.x86", tensors("[2, 3, 4]", "[2, 5, 4]") + "null]"),
                 spec("matmul:batch=2,m=3,n=5,k=4"));
        QCOMPARE(own("conv2d_transpose_nchw.cuda", tensors("[1, 4, 9, 9]", "[4, 4, 3, 3]") + "1, 0, 1]"), "none");
        QCOMPARE(own("dense_pack.x86", tensors("[2, 3]", "[5, 4]") + "null]"), "none");

        const QByteArray topHub = QByteArray::fromStdString(concat(
            R"({"i": ["llvm", "topi_x86_conv2d_NCHWc", )", tensors("[1, 4, 9, 9]", "[8, 4, 3, 3]"),
            R"(4, [3, 3], [1, 1]], {}, ["conv2d_NCHWc", [1, 4, 9, 9, "float32"], [8, 4, 3, 3, "float32"], [1, 1], )",
            R"([1, 1], [1, 1]], {"i": 123456789012345678901234, "e": [], "t": ""}], "r": [[1], 0, 1, 1], "v": 0.1})"));
        QCOMPARE(specOf(logOf(topHub).tasks.at(0).counterpart.value()), conv);
    }

    void readsAutoSchedulerSteps() {
        const QByteArray line = autoSchedulerLine;
        const TuningLog log =
            logOf(line + "\n" + QByteArray(line).replace("[[1, 2], 0", "[[1e+10], 7") + "\n" + autoTvmLine(1));
        QCOMPARE(studyTaskOf(log.tasks.at(0)).spec, "graph_01234567 [8,8]");
        QVERIFY(log.tasks.at(0).format == "auto_scheduler" && !log.tasks[0].flop && log.tasks.size() == 2);
        QCOMPARE(textOf(log.records.at(0).trial.config),
                 "s2_split0=[2,1],s1_compute_at=s2.3,s1_compute_at_2=root,s2_auto_unroll_max_step=16");
        QCOMPARE(log.records[0].trial.seconds.value(), 1.5);
        QCOMPARE(log.records.at(1).trial.outcome.status, Status::RunTimeout);
    }

    void readsMetaScheduleDecisions() {
        const QByteArray line = metaScheduleLine;
        const auto changed = [&](const char* before, const char* after) {
            return QByteArray(line).replace(before, after);
        };
        const TuningLog log = logOf(line + changed("[6,4]", "[3,4,2]") + changed("[0.5],", "[10000000000],") +
                                    changed("[3,2]", "[9,2]") + changed("[0,[[[[", "[1,[[[["));
        QCOMPARE(linesOf(log), "1 2 3 5 | 4");
        QCOMPARE(log.tasks.size(), 2U);
        QCOMPARE(log.tasks[0].target, "llvm -num-cores=2");
        QCOMPARE(specOf(log.tasks[0].counterpart.value()), "dense:m=8,n=6,k=4");
        QCOMPARE(textOf(log.records[0].trial.config), "tile_1=[4,2],unroll_explicit=64");
        QCOMPARE(log.records[2].trial.outcome.status, Status::Failed);
        QCOMPARE(logOf(line + changed("T_matmul_NT", "root")).tasks.size(), 1U);
        QVERIFY(!logOf(changed("T_matmul_NT", "C")).tasks.at(0).flop);
    }

    void readsT4WithItsUnitAtTheEnd() {
        const TuningLog log = logOf(t4Of({t4Result(1), t4Result(2, R"("invalidity": "correct")"),
                                          t4Result(3, R"("invalidity": "compile", "correctness": 1)"),
                                          t4Result(4).replace(R"("unit": "")", R"("unit": "miliseconds")"),
                                          t4Result(5).replace("2.5", R"("InvalidConfig")")}));
        QCOMPARE(linesOf(log), "2 3 4 5 6 |");
        const std::vector<Trial> trials = trialsOf(log);
        QCOMPARE(trials[0].seconds.value(), 2.5);
        QCOMPARE(trials[0].finishedAt, 1600000000.5);
        QCOMPARE(trials[1].seconds.value(), 3.0);
        QCOMPARE(trials[2].outcome.status, Status::BuildError);
        QCOMPARE(trials[3].seconds.value(), 0.0025);
        QCOMPARE(trials[4].outcome.status, Status::InvalidConfig);
    }

    void takesT4sUnitFromTheMeasurement_data() {
        QTest::addColumn<QByteArray>("fields");
        const auto measured = [](const char* objective, const char* name, const char* unit) {
            return QByteArray::fromStdString(concat("\"objectives\": [\"", objective, "\"], \"measurements\": [",
                                                    "{\"name\": \"energy\", \"value\": 3, \"unit\": \"millijoules\"}, ",
                                                    "{\"name\": \"compile_time\", \"value\": 9, \"unit\": \"s\"}, ",
                                                    "{\"name\": \"", name, "\", \"value\": 3, \"unit\": \"", unit,
                                                    "\"}]"));
        };
        QTest::newRow("KTT") << measured("TotalDuration", "TotalDuration", "Microseconds");
        QTest::newRow("time") << measured("time", "time", "us");
        QTest::newRow("any objective") << measured("latency", "latency", "\u00b5s");
        QTest::newRow("no objective") << measured("energy", "wall", "\u03bcsec");
    }
    void takesT4sUnitFromTheMeasurement() {
        QFETCH(const QByteArray, fields);
        const TuningLog log =
            logOf("{\"results\": [" + t4Result(1, fields) + "," + t4Result(2, "\"correctness\": 1") + "]}");
        QCOMPARE(linesOf(log), "2 3 |");
        for (const LogRecord& record : log.records) {
            QCOMPARE(record.trial.seconds.value(), 3e-6);
            QCOMPARE(record.trial.samples, (std::vector<double>{2e-6, 4e-6}));
        }
        QCOMPARE(log.notices.size(), fields.contains("[\"energy") ? 1U : 0U);
    }

    void neverGuessesAUnitThatIsGiven() {
        const auto in = [](const char* unit) { return t4Result(2).replace("\"\"", unit); };
        const TuningLog log = logOf(t4Of({t4Result(1), in("\"cycles\""), in("\"millijoules\"")}));
        QCOMPARE(linesOf(log), "2 | 3 4");
        QVERIFY(log.damaged[0].reason.find("'cycles'") != std::string::npos);
        QCOMPARE(logOf("{\"results\": [" + t4Result(1) + "," + t4Result(2) + "]}").notices.size(), 1U);
    }

    void saysWhenTheObjectiveWasNotTime() {
        const auto cache = [](const QByteArray& objective) {
            return "{\"objective\": " + objective + ", " + cacheHeader().mid(1) + cacheEntry(1) + cacheEntry(2);
        };
        const auto t4 = [](const QByteArray& objectives) {
            const QByteArray fields = "\"objectives\": " + objectives;
            return t4Of({t4Result(1, fields), t4Result(2, fields)});
        };
        for (const QByteArray& file : {cache("\"energy\""), cache("[\"energy\"]"), t4("[\"energy\"]")}) {
            const TuningLog log = logOf(file);
            QVERIFY(log.notices.size() == 1 && log.notices[0].find("'energy'") != std::string::npos);
            QCOMPARE(factOf(log.records.at(1).trial.outcome, fact::objective), "energy");
        }
        QCOMPARE(factOf(logOf(t4("[\"time\", \"power\"]")).records.at(0).trial.outcome, fact::objective),
                 "time, power");
        QVERIFY(logOf(cache("\"time\"")).notices.empty() && logOf(t4("[\"time\"]")).notices.empty());
    }

    void wholeNumbersMayBeWrittenWithAPoint() {
        const QByteArray lines =
            autoTvmLine(4) + autoTvmLine(8, "[1e9]", 6) + autoSchedulerLine + "\n" + metaScheduleLine;
        const QByteArray pointed =
            QString(lines).replace(QRegularExpression("(?<=[ ,[])(-?\\d+)(?=[],])"), "\\1.0").toUtf8();
        QVERIFY(pointed.contains("], 0.0, ") && pointed.contains("[0.0,[["));
        const TuningLog log = logOf(pointed);
        QCOMPARE(linesOf(log), "1 2 3 4 |");
        QCOMPARE(contentsOf(log), contentsOf(logOf(lines)));
        QCOMPARE(log.records[1].trial.outcome.status, Status::BuildTimeout);
        QCOMPARE(log.tasks[0].flop.value(), 60);
        QCOMPARE(linesOf(logOf(autoTvmLine(1) + autoTvmLine(2).replace("], 0, ", "], 0.5, "))), "1 | 2");
    }

    void readsKttResults() {
        const QByteArray result = R"({"ComputationResults": [{"Duration": 1}], "Configuration": [{"Name": "TILE", )"
                                  R"("Value": 4}], "KernelName": "Sort", "Status": "Ok", "TotalDuration": 250.0})";
        const QByteArray file = R"({"Metadata": {"Device": "RTX", "TimeUnit": "Microseconds"}, "Results": [)" + result +
                                "," + QByteArray(result).replace("Ok", "ValidationFailed") + "]}";
        const TuningLog log = logOf(file);
        QVERIFY(log.tasks.at(0).format == "ktt" && log.tasks.at(0).name == "Sort" && log.tasks[0].target == "RTX");
        QCOMPARE(textOf(log.records.at(0).trial.config), "TILE=4");
        QCOMPARE(log.records[0].trial.seconds.value(), 0.00025);
        QCOMPARE(log.records.at(1).trial.outcome.status, Status::WrongResult);
        QCOMPARE(errorCodeOf([&] { logOf(QByteArray(file).replace("Microseconds", "Ticks")); }), "damaged_log");
    }

    void aGrowingFileReadsAsAWholeOne() {
        const QByteArray log =
            "# \xf0\x9f\x9a\x80\r\n" + autoTvmLine(1) + autoTvmLine(2).left(50) + "\n" + autoTvmLine(3);
        const QByteArray utf16 =
            QStringEncoder(QStringConverter::Utf16LE, QStringConverter::Flag::WriteBom).encode(QString::fromUtf8(log));
        const QByteArray cache = closed(cacheHeader() + cacheEntry(1) + cacheEntry(2).left(21) + cacheEntry(3));
        const QByteArray t4 = t4Of({t4Result(1), t4Result(2).left(70), t4Result(3)});
        for (const QByteArray& bytes : {log, utf16, gzipped(log), cache, t4}) {
            const std::string whole = heardWhileGrowing(bytes, bytes.size());
            QCOMPARE(std::count(whole.begin(), whole.end(), ' '), 3);
            QCOMPARE(std::count(whole.begin(), whole.end(), '!'), 1);
            QCOMPARE(heardWhileGrowing(bytes, 1), whole);
        }
    }

    void aTextFileOfAnySizeLosesOnlyItsMark() {
        const QTemporaryDir folder;
        for (const QByteArray text : {"", "a", "a\r", "some\r\ntext"}) {
            for (const char* mark : {"", "\xef\xbb\xbf"}) {
                QFile file(folder.filePath("text"));
                QVERIFY(file.open(QIODevice::WriteOnly) && file.write(mark + text) >= 0 && file.flush());
                for (const auto read : {wholeText, sourceText}) {
                    QCOMPARE(read(pathFromText(file.fileName().toStdString())),
                             QByteArray(text).replace("\r\n", "\n").replace('\r', '\n').toStdString());
                }
            }
        }
    }

    void whatIsNoTextIsNamedAndNotGuessed() {
        const auto refusalOf = [](const auto& action) -> QString {
            try {
                action();
            } catch (const InputError& error) {
                return error.what();
            }
            return {};
        };
        const QByteArray unmarked = QStringEncoder(QStringConverter::Utf16LE).encode(QString::fromUtf8(autoTvmLine(1)));
        QVERIFY(refusalOf([&] { logOf(unmarked); }).endsWith("save it as UTF-8."));
        const QByteArray cache = QByteArray(cacheHeader() + cacheEntry(1)).replace("ä", "\xe4");
        QVERIFY(refusalOf([&] { logOf(cache); }).contains("as UTF-8"));

        const TuningLog log = logOf("# \xe4\n" + autoTvmLine(1).replace("llvm", "ll\xe4m") + autoTvmLine(2));
        QCOMPARE(linesOf(log), "3 | 2");
        QCOMPARE(log.damaged[0].reason, notTextAdvice);

        const QTemporaryDir folder;
        QFile file(folder.filePath("text"));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write("a\r\n\xe4\r\n") > 0 && file.flush());
        QVERIFY(refusalOf([&] { wholeText(file.filesystemFileName()); }).contains("line 2: it is not UTF-8"));
        QCOMPARE(sourceText(file.filesystemFileName()), "a\n\xe4\n");
    }

    void readsTheSameHoweverItWasSaved() {
        for (const QByteArray& clean : {autoTvmLine(1) + autoTvmLine(2), cacheHeader() + cacheEntry(1) + cacheEntry(2),
                                        t4Of({t4Result(1), t4Result(2)})}) {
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
                  encoded(QStringConverter::Utf32LE, QStringConverter::Flag::WriteBom)}) {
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
        add("log: appended after a kill", line.left(90) + line, "1 | 1");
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
        add("t4: two cut", t4Of({t4Result(1), t4Result(2).left(70), t4Result(3).left(30), t4Result(4)}), "2 5 | 3 4");
        add("t4: lost bracket", t4Of({t4Result(1).replace("4]", "4"), t4Result(2)}), "3 | 2");
        add("t4: no time", t4Of({t4Result(1, R"("correctness": 1)").replace("2, 4", ""), t4Result(2)}), "3 | 2");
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
        QCOMPARE(refusal(R"({"results": [{"name": "Ada"}]})"), "unknown_format");
        QCOMPARE(refusal("llvm\tgANYBAAAAA==\tgANjdHZt\tgAMo\t0.2\t0.7\n"), "unknown_format");
        QCOMPARE(refusal("x,time\n1,2\n"), "unknown_format");
        QCOMPARE(refusal(R"({"i": [[], []], "r": [[1], 0, 1, 1], "v": "v0.6"})"), "empty_log");
        const QTemporaryDir folder;
        const std::filesystem::path path = pathFromText(folder.path().toStdString());
        QCOMPARE(errorCodeOf([&] { readTuningLog(path); }), "unreadable_file");
        QCOMPARE(errorCodeOf([&] { readTuningLog(path / "missing"); }), "unreadable_file");
    }
};

QTEST_APPLESS_MAIN(TuningLogTest)
#include "test_tuning_log.moc"
