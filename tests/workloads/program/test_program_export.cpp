// A program's winner, used as each form of its export says.
#include "engine/base/platform/host.h"
#include "tests/workloads/program/program_cli.h"

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const QString awkward = "it's \"a\" $HOME; ]=] ’é’ ?\?/ \\n";

/// Anywhere but in the kernel file's folder.
Result runInSh(const ProgramCli& cli, const QString& script) {
    Cli elsewhere;
    elsewhere.program = "sh";
    elsewhere.environment = cli.environment;
    QProcess process;
    elsewhere.start(process, {"-c", script});
    return Cli::finish(process);
}

QString pathIn(const Cli& cli, const char* name) {
    return qtText(cli.folder / name);
}

} // namespace

class ProgramExportTest : public QObject {
    Q_OBJECT

    ProgramCli cli_;
    /// By the winner's build, run and check.
    const QString printed_ = "[-DTILE=8]\n[-DCMAKE_C_FLAGS=-O3 -g]\n[-DPYTHON=python3]\n[-O3]\n[-g]\n"
                             "score: 8\n#define T 8 /* 100% " +
                             awkward + " */\n[" + awkward + "]\n[" + awkward + "]\n[]\nnear\n";

private slots:
    void initTestCase() {
        cli_.write("config.h.in", "#define T {TILE} /* 100% {TEXT} */\n");
        cli_.write("data", "near\n");
        cli_.write("k.toml",
                   "[knobs]\nTILE = [16, 8]\nRATE = [2.0]\n" + listKey("TEXT", {awkward}) +
                       "OPT = { flags = ['-O3 -g'] }\nMORE = { switches = [['-fa'], ['-fb']] }\n[command]\n" +
                       commandKey("build", {"to={dir}/built|show={dir}/config.h", "echo", "-DTILE={TILE}",
                                            "-DCMAKE_C_FLAGS={OPT}", "-DPYTHON={python}", "{OPT}"}) +
                       commandKey("run", {"say=score: {TILE}|show={dir}/config.h|variable=V", "echo", "{TEXT}", ""}) +
                       scoreKeys +
                       "unit = 'ms'\nenvironment = { V = '{TEXT}' }\ntemplates = ['config.h.in']\n[check]\n" +
                       commandKey("command", {"show=data"}));
        VERIFY_STATUS(cli_.tune(), 0);
        // An export needs only the study.
        QVERIFY(fs::remove(cli_.folder / "k.toml") && fs::remove(cli_.folder / "config.h.in"));
        fs::remove_all(cli_.folder / "s.db.modules");
        VERIFY_STATUS(cli_.ask("export --format library --name best --out lib"), 0);
    }

    void theShLinesRepeatTheTrial() {
        if (hostOs() == Os::Windows) {
            QSKIP("There is no sh.");
        }
        QCOMPARE(cli_.inspect(2)["log"].toString(), printed_);
        VERIFY_STATUS(cli_.ask("reproduce --trial 2 --out again"), 0);
        for (const QString& script : {cli_.read("lib/best.sh"), cli_("export --study s.db --format sh").out,
                                      cli_.inspect(2)["commands"]["sh"].toString(), cli_.read("again/repeat.sh")}) {
            fs::remove_all(cli_.folder / "s-trial-2");
            const Result result = runInSh(cli_, script);
            VERIFY_STATUS(result, 0);
            QCOMPARE(result.out, printed_);
        }
    }

    void theShLinesAskAServerOnceAndStopAtAFailure() {
        if (hostOs() == Os::Windows) {
            QSKIP("There is no sh.");
        }
        ProgramCli cli;
        cli.writeCases({"say=it's é|answer=2"}, commandKey("build", {"lack=broken"}) + commandKey("serve", {"serve"}));
        VERIFY_STATUS(cli.tune(), 0);
        const QString script = cli("export --study s.db --format sh").out;
        QCOMPARE(runInSh(cli, script).out, "it's é\ntunewright: {\"score\": 2}\n");
        cli.write("broken", "");
        const Result result = runInSh(cli, script);
        QCOMPARE(result.status, 4);
        QCOMPARE(result.out, "");
    }

    void thePowerShellLinesQuoteEveryWord() {
        const std::string bytes = contentsOf(cli_.folder / "lib" / "best.ps1");
        QVERIFY(bytes.starts_with("\xEF\xBB\xBF# "));
        const QStringList lines = QDir::fromNativeSeparators(asQString(bytes)).split('\n');
        const QString word = QDir::fromNativeSeparators("'it''s \"a\" $HOME; ]=] ’’é’’ ?\?/ \\n'");
        const QString dir = QDir::fromNativeSeparators(qtText(cli_.folder / "lib" / "best") + "/" +
                                                       QDir(pathIn(cli_, "lib/best")).entryList({"build-*"}).value(0));
        QCOMPARE(lines.size(), 8);
        QCOMPARE(lines[1],
                 "Set-Location -LiteralPath '" + QDir::fromNativeSeparators(qtText(cli_.folder.path())) + "'");
        QCOMPARE(lines[2], "$null = [IO.Directory]::CreateDirectory('" + dir + "')");
        QCOMPARE(lines[3], "$env:V = " + word);
        QVERIFY(lines[4].startsWith("& 'fixture_program' 'to=" + dir + "/built|show=" + dir +
                                    "/config.h' 'echo' '-DTILE=8' "));
        QVERIFY(lines[4].endsWith(" '-O3' '-g'"));
        const QString argument = "'\"" + word.mid(1).chopped(1).replace("\"", "\"\"") + "\"'";
        QCOMPARE(lines[5], "if ($LASTEXITCODE -eq 0) { & { $PSNativeCommandArgumentPassing = 'Legacy'; "
                           "& 'fixture_program' 'say=score: 8|show=" +
                               dir + "/config.h|variable=V' 'echo' " + argument + " '\"\"' } }");
        QCOMPARE(lines[6], "if ($LASTEXITCODE -eq 0) { & 'fixture_program' 'show=data' }");
        VERIFY_HAS(cli_("export --study s.db --format powershell").out, "config.h', '#define T 8 /* 100% it''s");
    }

    void theCacheHoldsEachKnobAndEachDefinitionThatHasOne() {
        const QString cache = cli_.read("lib/best.cmake");
        QCOMPARE(cache.count("\nset("), 8);
        VERIFY_HAS(cache, "set(TEXT [==[" + awkward + "]==] CACHE STRING \"\" FORCE)\n");
        VERIFY_HAS(cli_("export --study s.db --format cmake").out, cache.section('\n', 1));
    }

    void cmakeReadsTheCache() {
        if (IS_CROSS_BUILT != 0) {
            QSKIP("CMake is another system's.");
        }
        cli_.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(user NONE)\n"
                                     "file(WRITE seen \"${TILE}|${TEXT}|${CMAKE_C_FLAGS}|${MORE}|${PYTHON}\")\n");
        VERIFY_STATUS(runProgram(cli_, CMAKE_PROGRAM,
                                 "-C lib/best.cmake -S . -B build -G \"" CMAKE_GENERATOR
                                 "\" \"-DCMAKE_MAKE_PROGRAM=" MAKE_PROGRAM "\""),
                      0);
        QCOMPARE(cli_.read("seen"), "8|" + awkward + "|-O3 -g|-fa -fb|");
    }

    void theHeaderHasAMacroForEachKnob() {
        QCOMPARE(
            cli_.read("lib/include/best.h").section('\n', 1),
            "#pragma once\n\n#define TILE 8\n#define RATE 2.0\n"
            "#define TEXT \"it's \\042a\\042 $HOME; ]=] \\342\\200\\231\\303\\251\\342\\200\\231 \\077\\077/ \\134n\"\n"
            "#define OPT \"-O3 -g\"\n#define MORE_fa \"-fa\"\n#define MORE_fb \"-fb\"\n");
    }

    void theJsonHoldsTheConfigItsScoreAndItsCommands() {
        const QJsonDocument json = QJsonDocument::fromJson(cli_.read("lib/best.json").toUtf8());
        QCOMPARE(json["trial"].toInt(), 2);
        QCOMPARE(json["config"], cli_.best()["config"]);
        QCOMPARE(json["config"]["TEXT"].toString(), awkward);
        QCOMPARE(json["score"].toDouble(), 8);
        QCOMPARE(json["unit"].toString(), "ms");
        QVERIFY(json["checked"].toBool());
        QCOMPARE(json["environment"].toObject(), (QJsonObject{{"V", awkward}}));
        QCOMPARE(json["build"].toArray().last().toString(), "-g");
        QCOMPARE(json["run"][3].toString(), awkward);
    }

    void theTemplatesAreFilledForTheWinnerOrTheTrialAskedFor() {
        QCOMPARE(cli_.read("lib/best/config.h"), "#define T 8 /* 100% " + awkward + " */\n");
        VERIFY_STATUS(cli_.ask("export --format library --name first --trial 1 --out other"), 0);
        QVERIFY(cli_.read("other/first/config.h").startsWith("#define T 16 "));
    }

    void tablesAndReportsAreInTheProgramsUnit() {
        VERIFY_STATUS(cli_.ask("export --format html --out report.html"), 0);
        QVERIFY(!cli_.read("report.html").contains(">GFLOPS</th>"));
        VERIFY_STATUS(cli_.ask("export --format csv --out a.csv"), 0);
        const QStringList lines = cli_.read("a.csv").remove('\r').split('\n');
        VERIFY_HAS(lines[0], ",score,unit");
        VERIFY_HAS(lines[2], ",8.0,ms,");
        for (const char* command : {"trials", "best"}) {
            const QString table = cli_(command + QString(" --study s.db")).out;
            VERIFY_HAS(table, " 8 ms");
            QVERIFY2(!table.contains("GFLOPS"), qPrintable(table));
        }
    }
};

QTEST_GUILESS_MAIN(ProgramExportTest)
#include "test_program_export.moc"
