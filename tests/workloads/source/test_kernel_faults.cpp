// Kernels that go wrong in every way, built by a real compiler and run by the real programs.
#include "engine/base/platform/host.h"
#include "tests/workloads/source/kernel_cli.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

const std::string libc = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nvoid* volatile kept;\n";

std::string pitfallsStatus(const Config& config) {
    const std::string chunk = textOf(config[1].second);
    if (chunk == "1024" || chunk == "256" || chunk == "16") {
        return chunk == "1024" ? "build_error" : chunk == "256" ? "crash" : "run_timeout";
    }
    return textOf(config[2].second) == "LOOP" ? "ok" : "wrong_result";
}

} // namespace

class KernelFaultTest : public QObject {
    Q_OBJECT

private slots:
    void teachingExamplePutsEveryConfigInItsStatus() {
        const KernelCli cli;
        const QString file = qtText(programFolder() / "examples/pitfalls/pitfalls.toml");
        VERIFY_STATUS(cli("tune \"" + file + "\" --study s.db --trials 100 --build-timeout 60s"), 0);
        const std::vector<Trial> trials = cli.trials();
        QCOMPARE(trials.size(), 26U);
        for (const Trial& trial : trials) {
            QCOMPARE(concat(textOf(trial.config), " ", nameOf(trial.outcome.status)),
                     concat(textOf(trial.config), " ", pitfallsStatus(trial.config)));
            if (!trial.outcome.ok()) {
                VERIFY_HAS(factOf(trial.outcome, fact::sourceText), "void polynomial(");
                VERIFY_HAS(factOf(trial.outcome, fact::command),
                           concat("CHUNK=", textOf(trial.config[1].second)).c_str());
            }
        }
        const Trial broken = cli.trialOf("METHOD=HORNER,CHUNK=1024,TAIL=LOOP");
        VERIFY_HAS(broken.outcome.log, "pitfalls.c:16");
        VERIFY_HAS(cli(QString("rerun --study s.db --json --trial %1").arg(broken.id)).out.toStdString(),
                   "build_error");

        VERIFY_STATUS(cli("export --study s.db --format library --name poly --out out"), 0);
        const std::string header = contentsOf(cli.folder / "out/include/poly.h");
        VERIFY_HAS(header, "#define METHOD HORNER\n");
        VERIFY_HAS(header, "#define TAIL LOOP\n");
    }

    void refusesWrongResultsByIndexAndBuffer() {
        const KernelCli cli;
        cli.writeCases({"", "n -= n % 8;", "return;", "++n;", "((float*)in)[5] = 7;", "out[-1] = 0;",
                        "out[n + 9999] = 0;", "static int calls; if (calls++) { out[0] = 9; return; }",
                        "for (int i = 0; i < n; ++i) out[i] = i == 700 ? NAN : 2 * in[i]; return;"},
                       "#include <math.h>");
        const Result result = cli.tune();
        VERIFY_STATUS(result, 0);
        const std::vector place = {fact::buffer, fact::index};
        QCOMPARE(cli.summaryOf(1, {fact::index, fact::found}), "wrong_result index=1008 found=not written");
        QCOMPARE(cli.summaryOf(2, {fact::index, fact::wrongCount}), "wrong_result index=0 wrong_count=1009");
        QCOMPARE(cli.summaryOf(3, place), "wrong_result buffer=out index=1009");
        QCOMPARE(cli.summaryOf(4, {fact::buffer, fact::index, fact::found}), "wrong_result buffer=in index=5 found=7");
        QCOMPARE(cli.summaryOf(5, place), "wrong_result buffer=out index=-1");
        QCOMPARE(cli.summaryOf(6, place), "wrong_result buffer=out index=11008");
        QCOMPARE(cli.summaryOf(7, {fact::index, fact::found}), "wrong_result index=0 found=9");
        QCOMPARE(cli.summaryOf(8, {fact::index, fact::found}), "wrong_result index=700 found=nan");
        QCOMPARE(result.rows().at(0)["config"]["CASE"].toInt(-1), 0);
    }

    void restoresInoutBeforeEveryCall() {
        const KernelCli cli;
        cli.writeCases({"", "n -= 1;"}, libc);
        cli.edit("k.c", "for (int i = 0; i < n; ++i) out[i] = 2 * in[i];",
                 "for (int i = 0; i < n; ++i) { if (out[i] != 3) abort(); out[i] += in[i]; }");
        cli.edit("k.toml", "\"output\"", "'inout'\nvalue = 3");
        VERIFY_STATUS(cli.tune("--number 5 --repeat 3"), 0);
        QCOMPARE(cli.trialOf("CASE=0").samples.size(), 3U);
        QCOMPARE(cli.summaryOf(1, {fact::index, fact::found}), "wrong_result index=1008 found=3");
    }

    void seesAnIntegerThatWasNotWrittenWhateverItsRightValue() {
        const KernelCli cli;
        // The first element is one that no version writes.
        writeFile(cli.folder / "k.c",
                  "void fill(unsigned char* out) {\n"
                  "    for (int i = 1; i <= 256; ++i) if (i != CASE) out[i] = (unsigned char)i;\n}\n");
        writeFile(cli.folder / "k.toml", "source = 'k.c'\nentry = 'fill'\nknobs.CASE = [0, 90, 165, 255, 256]\n"
                                         "[[args]]\nname = 'out'\ntype = 'u8'\nsize = 257\nrole = 'output'\n");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.summaryOf(0), "ok");
        for (const int skipped : {90, 165, 255, 256}) {
            QCOMPARE(cli.summaryOf(skipped, {fact::index, fact::expected, fact::found}),
                     concat("wrong_result index=", skipped, " expected=", skipped % 256, " found=not written"));
        }
    }

    void passesAReorderedSumButNotOneWithATermDropped() {
        const KernelCli cli;
        cli.writeCases({"", "", ""});
        cli.edit("k.c", "out[i] = 2 * in[i];", R"({
            float sum = 0;
            for (int j = CASE == 2; j < n; ++j) { const int k = CASE == 1 ? n - 1 - j : j; sum += in[k] * in[(i + k) % n]; }
            out[i] = sum; })");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.summaryOf(1), "ok");
        QCOMPARE(cli.summaryOf(2), "wrong_result");
    }

    void namesTheSignalAndTheFunction() {
        const KernelCli cli;
        cli.writeCases({"", "poke(kept);", "abort();", "n = dive(1);"}, libc + R"(
            __attribute__((noinline)) static void poke(volatile int* at) { at[2] = 1; }
            __attribute__((noinline)) int dive(int depth) {
                volatile char pad[99]; pad[0] = 1; kept = (void*)pad; return depth ? dive(depth + 1) + pad[0] : 0; })");
        VERIFY_STATUS(cli.tune(), 0);
        if (hostTarget().os == Os::Windows) {
            QCOMPARE(cli.summaryOf(1, {fact::signal, fact::function, fact::address}),
                     "crash signal=0xC0000005 function=scale address=0x8");
            QCOMPARE(cli.summaryOf(2), "crash");
            QCOMPARE(cli.summaryOf(3), "crash");
            return;
        }
        QCOMPARE(cli.summaryOf(1, {fact::signal, fact::function, fact::address}),
                 "crash signal=SIGSEGV function=poke address=0x8");
        QCOMPARE(cli.summaryOf(2, {fact::signal, fact::function}), "crash signal=SIGABRT function=scale");
        QCOMPARE(cli.summaryOf(3, {fact::signal, fact::function}), "crash signal=SIGSEGV function=dive");
    }

    void survivesFloodsAndExits() {
        const KernelCli cli;
        const std::string print100Megabytes =
            "static char line[1 << 20]; static int left = 100; memset(line, 'x', left ? sizeof line : 0);"
            "for (; left; --left) fwrite(line, 1, sizeof line, stdout);";
        cli.writeCases({"", print100Megabytes, R"(fputs("bad \xff\xfe bytes TWRF\n", stdout);)",
                        "puts(\"leaving\"); exit(0);", ""},
                       libc);
        VERIFY_STATUS(cli.tune("--run-timeout 120s --number 1 --repeat 1"), 0);
        const Outcome flood = cli.trialOf("CASE=1").outcome;
        // On a busy machine its first call may be cut short for being slow.
        QVERIFY(flood.ok() || flood.message.find("cut short") != std::string::npos);
        QVERIFY(flood.log.size() < 200'000);
        VERIFY_HAS(flood.log, "bytes");
        QCOMPARE(cli.summaryOf(2), "ok");
        VERIFY_HAS(cli.trialOf("CASE=2").outcome.log, R"(bad \xff\xfe bytes)");
        QCOMPARE(cli.summaryOf(3, {fact::exitStatus}), "crash exit_status=0");
        VERIFY_HAS(cli.trialOf("CASE=3").outcome.log, "leaving");
        QCOMPARE(cli.summaryOf(4), "ok");
        QCOMPARE(cli("trials --study s.db --json").rows().size(), 5);
    }

    void endsAKernelThatAllocatesWithoutEnd() {
        const KernelCli cli;
        const std::string leak = "static int once; if (!once++) memset(kept = malloc(60 << 20), 1, 60 << 20);";
        // The last one would find the others' leaks, if they stayed in its process.
        const bool countsFaults = hostTarget().os != Os::Windows;
        const std::string alone =
            countsFaults ? "struct rusage use; getrusage(RUSAGE_SELF, &use); if (use.ru_minflt > 20000) abort();" : "";
        cli.writeCases({"", "for (;;) memset(kept = malloc(1 << 20), 1, 1 << 20);", "for (;;) kept = malloc(1 << 28);",
                        leak, leak, alone},
                       concat(libc, countsFaults ? "#include <sys/resource.h>" : ""), "memory_limit_mb = 100");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.summaryOf(1), "out_of_memory");
        VERIFY_HAS(cli.trialOf("CASE=1").outcome.message, "limit of 100 MB");
        QCOMPARE(cli.summaryOf(2), "out_of_memory");
        for (const int index : {3, 4, 5}) {
            QCOMPARE(cli.summaryOf(index), "ok");
        }
    }

    void refusesBuffersThatTheMachineCannotHold() {
        const KernelCli cli;
        cli.writeCases({""});
        cli.edit("k.toml", "size = 1009", "size = '2**36'");
        VERIFY_STATUS(cli.tune(), 1);
        QCOMPARE(cli.summaryOf(0), "out_of_memory");
    }

    void runsTheReferenceOnceForEachDrawThoughChildrenCrash() {
        KernelCli cli;
        cli.writeCases({"", "abort();", "", "abort();", ""}, libc + R"(
            void plain(float* out, const float* in, int n) {
                FILE* calls = fopen(getenv("CALLS"), "a"); fputc('x', calls); fclose(calls);
                while (n--) out[n] = in[n] + in[n]; })",
                       "check.reference = 'plain'");
        cli.environment.insert("CALLS", qtText(cli.folder / "calls"));
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.summaryOf(4), "ok");
        QCOMPARE(contentsOf(cli.folder / "calls"), "xx");
    }

    void stopsWhenNothingCanBeChecked_data() {
        QTest::addColumn<QString>("baseline");
        QTest::addColumn<QString>("reference");
        QTest::addColumn<QString>("said");
        QTest::addColumn<int>("trials");
        QTest::newRow("syntax") << "no such thing;" << "" << "k.c:" << 1;
        QTest::newRow("baseline crashes") << "abort();" << "" << "the baseline, which is the reference, failed" << 1;
        QTest::newRow("baseline writes nothing") << "return;" << "" << "role = \"inout\"" << 1;
        QTest::newRow("baseline gives only NaN")
            << "while (n--) out[n] = __builtin_nanf(\"\"); return;" << "" << "is NaN" << 1;
        QTest::newRow("reference crashes")
            << "" << "void plain(float* o, const float* i, int n) { abort(); }" << "the reference plain failed" << 1;
        QTest::newRow("other signature") << "" << "void plain(FILE* o) {}" << "reference plain cannot be built" << 0;
    }

    void stopsWhenNothingCanBeChecked() {
        QFETCH(QString, baseline);
        QFETCH(QString, reference);
        QFETCH(QString, said);
        const KernelCli cli;
        cli.writeCases({baseline.toStdString(), "", ""}, libc + reference.toStdString(),
                       reference.isEmpty() ? "" : "check.reference = 'plain'");
        const Result result = cli.tune();
        VERIFY_STATUS(result, 1);
        VERIFY_HAS(result.json()["error"]["message"].toString().toStdString(), said);
        QTEST(static_cast<int>(cli("trials --study s.db --json").rows().size()), "trials");
    }

    void aTrialFoundWrongWhenRepeatedIsNoLongerCorrect() {
        KernelCli cli;
        cli.writeCases({"for (volatile int wait = 0; wait < 100000; ++wait) {}", "if (ranBefore()) --n;"}, libc + R"(
            static int ranBefore(void) {
                static long earlier = -1;
                if (earlier < 0) {
                    FILE* loads = fopen(getenv("LOADS"), "a"); fputc('x', loads); fflush(loads);
                    earlier = ftell(loads) - 1; fclose(loads);
                }
                return earlier > 0; })");
        cli.environment.insert("LOADS", qtText(cli.folder / "loads"));
        const Result result = cli.tune();
        VERIFY_STATUS(result, 0);
        QCOMPARE(cli.summaryOf(1), "wrong_result");
        QVERIFY(!cli.trialOf("CASE=1").seconds);
        QCOMPARE(result.rows().at(0)["config"]["CASE"].toInt(-1), 0);
    }

    void goesOnPastABaselineThatCrashes() {
        const KernelCli cli;
        cli.writeCases({"abort();", ""},
                       libc + "void plain(float* o, const float* i, int n) { while (n--) o[n] = 2 * i[n]; }",
                       "check.reference = 'plain'");
        const Result result = cli.tune();
        VERIFY_STATUS(result, 0);
        QCOMPARE(result.rows().at(0)["config"]["CASE"].toInt(), 1);
    }
};

QTEST_GUILESS_MAIN(KernelFaultTest)
#include "test_kernel_faults.moc"
