#include "engine/tuning/options/settings_file.h"
#include "tests/study/scratch_folder.h"

#include <QStringEncoder>
#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

Settings settingsOf(const ScratchFolder& folder, const std::string& contents) {
    writeFile(folder / "settings.toml", contents);
    Settings settings;
    applySettingsFile(folder / "settings.toml", settings);
    return settings;
}

QString complaintAbout(const std::string& contents) {
    try {
        settingsOf(ScratchFolder(), contents);
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

} // namespace

class TuningOptionsTest : public QObject {
    Q_OBJECT

private slots:
    void durationsAreRead() {
        const std::map<std::string, double> seconds = {{"90s", 90},      {"2.5", 2.5},    {"250ms", 0.25},
                                                       {"2m", 120},      {"1h30m", 5400}, {"2 min 5 s", 125},
                                                       {"1e-06s", 1e-6}, {".5H", 1800}};
        for (const auto& [text, expected] : seconds) {
            QCOMPARE(parseDuration(text), expected);
        }
        for (const char* text : {"", "s", "-1s", "1,5s", "1h30", "5 weeks", "nan", "1e999s", "1.2.3"}) {
            QCOMPARE(errorCodeOf([&] { parseDuration(text); }), "bad_option");
        }
    }

    void durationsAreWrittenWithThreeDigits() {
        QCOMPARE(durationText(3.214e-3), "3.21 ms");
        QCOMPARE(durationText(0.9999e-3), "1 ms");
        QCOMPARE(durationText(45), "45 s");
        QCOMPARE(durationText(125), "2 min 05 s");
        QCOMPARE(durationText(5400), "1 h 30 min");
    }

    void everyOptionSurvivesTheStudy() {
        const ScratchFolder folder;
        const TuningOptions options{.tuner = "ga",
                                    .seed = 1ULL << 63,
                                    .threads = 2,
                                    .target = "sse2",
                                    .winograd = false,
                                    .blas = false,
                                    .cache = "warm",
                                    .jobs = 3,
                                    .buildTimeoutSeconds = 1e-6,
                                    .runTimeoutSeconds = 0.1,
                                    .number = 100,
                                    .repeat = 7,
                                    .minRepeatMs = 2.5,
                                    .cooldownSeconds = 0.25,
                                    .flushCache = true,
                                    .warmStart = {folder / "a", folder / "b"}};
        const TuningOptions read = optionsOf({.settings = settingsText(options)});
        for (const Option& option : optionTable()) {
            QVERIFY2(option.get({{}, read}) == option.get({{}, options}), option.name.c_str());
        }
        QCOMPARE(read.seed, options.seed);
        QVERIFY(read.warmStart == options.warmStart);
    }

    void theCommandLineNamesWhatDiffersFromTheDefaults() {
        const TuningRequest request{"my study.tw",
                                    WorkloadRequest{"$net.onnx", {{"N", 2}}},
                                    {.seconds = 90},
                                    TuningOptions{.threads = 2, .winograd = false}};
        QCOMPARE(commandLineOf(request), "tunewright-cli tune '$net.onnx' --dim N=2 --study \"my study.tw\" --time 90s "
                                         "--threads 2 --no-winograd");
    }

    void aSettingsFileReadsTheSameFromAnyEditor() {
        const QString text = "# Défauts\r\ntuner = 'ga'\r\nwinograd = false\r\nrun-timeout = 2.5\r\ntime = \"2m\"\r\n"
                             "warm_start = ['été.tw']\r\n";
        for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE}) {
            const ScratchFolder folder;
            const QByteArray bytes = QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(text);
            const Settings settings = settingsOf(folder, bytes.toStdString());
            QCOMPARE(settings.options.tuner, "ga");
            QVERIFY(!settings.options.winograd);
            QVERIFY(settings.options.runTimeoutSeconds == 2.5 && settings.budget.seconds == 120);
            QVERIFY(settings.options.warmStart == std::vector{folder / "été.tw"});
        }
    }

    void aMistakeInTheSettingsHasItsLine() {
        QVERIFY(complaintAbout("seed = 1\n\nthraeds = 2\n").contains("line 3: 'thraeds' is not a setting"));
        QVERIFY(complaintAbout("\nthreads = 0\n").contains("line 2: threads"));
        QVERIFY(complaintAbout("threads = [1]\n").contains("line 1: threads"));
        QVERIFY(complaintAbout("winograd = 'no'\n").contains("'no' is not true or false"));
        QVERIFY(complaintAbout("seed = 1\ntuner = ga\n").contains("line 2"));
        QVERIFY(complaintAbout("run_timeout = 1\nrun-timeout = 2\n").contains("given twice"));
    }
};

QTEST_GUILESS_MAIN(TuningOptionsTest)
#include "test_tuning_options.moc"
