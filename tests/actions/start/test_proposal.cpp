// Proposals from the real analyser, and the edits that a form makes in them.
#include "engine/actions/start/baseline_check.h"
#include "engine/actions/start/kernel_draft.h"
#include "engine/actions/start/propose.h"
#include "engine/base/error.h"
#include "engine/base/qt/text_file.h"
#include "engine/base/qt/toml_edit.h"
#include "engine/workloads/source/kernel_file.h"
#include "tests/study/scratch_folder.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>

using namespace tw;
using namespace tw::test;

class ProposalTest : public QObject {
    Q_OBJECT

    ScratchFolder folder_;
    int sources_ = 0;

    std::filesystem::path written(const QString& suffix, const std::string& text) {
        std::filesystem::path source = folder_ / "kernel";
        source += pathFromText(concat(" é ", ++sources_, suffix.toStdString()));
        writeFile(source, text);
        return source;
    }

    /// Such as "x input n; y output 2 * n".
    static QString buffersOf(const KernelDraft& draft) {
        std::vector<ArgumentDraft> buffers = draft.arguments;
        std::erase_if(buffers, [](const ArgumentDraft& one) { return one.role == "scalar"; });
        return QString::fromStdString(join(
            buffers, "; ", [](const ArgumentDraft& one) { return concat(one.name, " ", one.role, " ", one.amount); }));
    }

    static QJsonObject init(const QString& program, const QStringList& words, int status) {
        QProcess process;
        process.start(program, QStringList{"init", "--json"} + words);
        process.waitForFinished(-1);
        return process.exitCode() == status ? QJsonDocument::fromJson(process.readAllStandardOutput()).object()
                                            : QJsonObject();
    }

private slots:
    void initTestCase() {
        qputenv("TUNEWRIGHT_MACHINE_LOCK", pathText(folder_ / "machine.lock").c_str());
        qputenv("TUNEWRIGHT_SETTINGS", pathText(folder_ / "settings.toml").c_str());
    }

    void sizesAndRolesComeFromTheBody_data() {
        QTest::addColumn<QString>("suffix");
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("buffers");
        QTest::newRow("leading dimensions, through a helper") << ".c" << R"(
            typedef double real;
            static void axpy(int n, real a, real* x, real* y) { while (n--) *y++ += a * *x++; }
            void product(int m, int n, int k, real* a, int lda, real* b, real* c) {
                for (int i = 0; i < m; i++) for (int p = 0; p < k; p++) axpy(n, a[i * lda + p], b + p * n, c + i * n);
            })" << "a input m * lda; b input n * k; c inout m * n";
        QTest::newRow("a halo and a table") << ".c" << R"(
            void smooth(const unsigned char* in, const float* table, float* out, int n, int taps) {
                for (int i = 0; i < n; i++) { out[i] = 0; for (int t = 0; t < taps; t++) out[i] += table[in[i + t]]; }
            })" << "in input n + taps - 1; table input 256; out output n";
        QTest::newRow("a window") << ".c" << R"(
            void slide(const float* x, float* y, int h, int w, int k) {
                for (int i = 0; i + k <= h; i++) for (int j = 0; j + k <= w; j++) y[i * (w - k + 1) + j] = x[(i + k - 1) * w + j + k - 1];
            })" << "x input h * w; y output h * w";
        QTest::newRow("arrays of variable length") << ".c" << R"(
            void flip(int r, int c, float to[c][r], float from[r][c]) {
                for (int i = 0; i < r; i++) for (int j = 0; j < c; j++) to[j][i] = from[i][j];
            })" << "to output r * c; from input r * c";
        QTest::newRow("a triangle, and a filter") << ".c" << R"(
            void pairs(const float* x, float* all, float* kept, int n) {
                int k = 0, m = 0;
                for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) all[k++] = x[i] - x[j];
                for (int i = 0; i < n; i++) if (x[i] > 0) kept[m++] = x[i];
            })" << "x input n; all output n * n // 2; kept output n";
        QTest::newRow("indices") << ".c" << R"(
            void gather(const float* table, const int* ids, float* out, int count, int vocab) {
                for (int i = 0; i < count; i++) out[i] = table[ids[i]];
            })" << "table input vocab; ids input count; out output count";
        QTest::newRow("a typo, and a header that is missing") << ".c" << R"(
            #include "absent.h"
            void scale(const uint16_t* x, float* y, size_t n) { for (size_t i = 0; i < n; i++) y[2 * i + 1] = x[i] * gian; }
            )" << "x input n; y output 2 * n";
        QTest::newRow("a lambda, a template and a reference") << ".cpp" << R"(
            namespace lab {
            template <int Step, class T> T pick(const T* x, int i) { return x[Step * i + Step - 1]; }
            void total(const float* x, int n, double& sum) {
                const auto add = [&](int i) { sum += pick<3>(x, i); };
                for (int i = 0; i < n; ++i) add(i);
            } })" << "x input 3 * n; sum inout 1";
    }

    void sizesAndRolesComeFromTheBody() {
        QFETCH(QString, suffix);
        QFETCH(QString, source);
        QFETCH(QString, buffers);
        const Proposal proposal = proposeFor(written(suffix, source.toStdString()), "", {});
        QCOMPARE(buffersOf(draftOf(proposal.text)), buffers);
        QVERIFY(proposal.fillIn.empty());
    }

    void onlyMacrosThatArrangeTheWorkAreKnobs() {
        const auto source = written(".c", "\xef\xbb\xbf#ifndef TILE\r\n#define TILE 16\r\n#endif\r\n" + std::string(R"(
            #ifndef SPAN
            #define SPAN 5
            #endif
            #ifdef WIDE
            typedef double real;
            #else
            typedef float real;
            #endif
            void sum_ref(const real* x, real* y, int n) { for (int i = 0; i < n; i++) y[i] = x[i] + x[i + SPAN]; }
            void sum(const real* x, real* y, int n) {
                for (int t = 0; t < n; t += TILE * UNROLL)
                    for (int i = t; i < t + TILE * UNROLL && i < n; i++)
            #ifdef SWAPPED
                        y[i] = x[i + SPAN] + x[i] oops;
            #elif VARIANT == 2
                        y[i] = x[i + SPAN] + x[i];
            #else
                        y[i] = x[i] + x[i + SPAN];
            #endif
            })"));
        const KernelDraft draft = draftOf(writeProposal(source, "", {}).text);
        QCOMPARE(join(draft.knobs, "; ", [](const KnobDraft& one) { return concat(one.name, " ", one.values); }),
                 R"(UNROLL 4, 1, 2, 8, 16; TILE 16, 4, 8, 32, 64; SWAPPED "", -DSWAPPED; VARIANT 0, 1, 2)");
        QCOMPARE(concat(draft.entry, ", ", draft.reference, ", ", draft.flop), "sum, sum_ref, n");
        QCOMPARE(textOf(sizeOfSpace(readKernelFile(kernelFileBeside(source)).space)), "150 configs");
    }

    void workThatTheDataDecidesIsNotCounted() {
        const auto source = written(".c", R"(
            void rows(const int* starts, const float* x, float* y, int n) {
                for (int i = 0; i < n; i++) { y[i] = 0; for (int p = starts[i]; p < starts[i + 1]; p++) y[i] += x[p]; }
            })");
        QCOMPARE(draftOf(proposeFor(source, "", {}).text).flop, "");
    }

    void initChecksAndNeverOverwrites() {
        const QString cli = QCoreApplication::applicationDirPath() + "/tunewright-cli";
        const auto source =
            written(".c", "int dot(const short* a, int n) { int s = 0; while (n--) s += a[n]; return s; }");
        const QString path = QString::fromStdString(pathText(source));
        QCOMPARE(init(cli, {path, "--entry", "dto"}, 2)["error"].toObject()["code"].toString(), "no_entry");
        const QJsonObject answer = init(cli, {path, "--check"}, 0);
        QCOMPARE(answer["adapter"].toString(), "dot_call.c");
        QCOMPARE(answer["baseline"]["status"].toString(), "ok");
        writeFile(kernelFileBeside(source), "# mine");
        QCOMPARE(init(cli, {path}, 2)["error"].toObject()["code"].toString(), "file_exists");
        QCOMPARE(wholeText(kernelFileBeside(source)), "# mine");

        const auto rows = written(".c", "void clear(float** rows, int n) { while (n--) rows[n][0] = 0; }");
        const QJsonObject unfinished = init(cli, {QString::fromStdString(pathText(rows))}, 0);
        QCOMPARE(unfinished["ready"], false);
        QVERIFY(unfinished["fill_in"][0].toString().startsWith("The parameter rows is 'float **'"));
        QVERIFY(wholeText(kernelFileBeside(rows)).find("# FILL IN: The parameter rows") != std::string::npos);
    }

    void editsKeepAllElse() {
        std::string text =
            "# é\r\nname = \"é\" # why\r\n\r\n[knobs]\r\n  A = [\r\n 1, # one\r\n 2]\r\n  B = [3] # b\r\n\r\n"
            "[knobs.C]\r\nflags = [\"\"]\r\n\r\n[[args]]\r\nname = \"x\"\r\n\r\n[[args]]\r\nname = \"y\"";
        setTomlKey(text, {}, "name", tomlLiteral("a\"\\\n"));
        setTomlKey(text, {}, "flop", tomlLiteral(2.0));
        setTomlKey(text, {"knobs"}, "A", tomlLiteral(std::vector{4, 5}));
        setTomlKey(text, {"knobs"}, "C", "{ flags = [\"-O3\"] }");
        renameTomlKey(text, {"knobs"}, "B", "D");
        setTomlKey(text, {"args", 1}, "size", "4");
        removeTomlTable(text, {"args", 0});
        setTomlKey(text, {"sizes"}, "n", "[1]");
        QCOMPARE(
            text,
            "# é\r\nname = \"a\\\"\\\\\\n\" # why\r\nflop = 2.0\r\n\r\n[knobs]\r\n  A = [4, 5]\r\n  D = [3] # b\r\n"
            "  C = { flags = [\"-O3\"] }\r\n\r\n\r\n[[args]]\r\nname = \"y\"\r\nsize = 4\r\n\r\n[sizes]\r\nn = "
            "[1]\r\n");
        const std::string before = text;
        QVERIFY_THROWS_EXCEPTION(InputError, setTomlKey(text, {}, "flop", "1\nother = 2"));
        QVERIFY_THROWS_EXCEPTION(InputError, renameTomlKey(text, {"knobs"}, "A", "D"));
        QCOMPARE(text, before);

        text = "knobs.A = [1]\nargs = [{ name = \"é\", size = 1 }, { name = \"y\" }]\n";
        setTomlKey(text, {"knobs"}, "B", "[2]");
        removeTomlKey(text, {"args", 0}, "size");
        setTomlKey(text, {"args", 1}, "role", "'input'");
        QCOMPARE(text, "knobs.A = [1]\nknobs.B = [2]\nargs = [{ name = \"é\" }, { name = \"y\", role = 'input' }]\n");
    }

    void aDraftChangesOnlyItsOwnFields() {
        const std::string text = "entry = 'f'\nmine = 1\n\n[knobs]\nA = [1,2] # a\nB = ['1', 'x, y']\n\n[[args]]\n"
                                 "name = 'n'\ntype = 'i32'\nvalue = 8\n";
        const KernelDraft before = draftOf(text);
        QCOMPARE(before.knobs[1].values, R"("1", "x, y")");
        QCOMPARE(withChanges(text, before, before), text);
        KernelDraft after = before;
        after.knobs[1].values += ", float";
        after.arguments[0].amount = "8, 16";
        after.constraints = "A < max(n, 2)\n\n";
        const std::string changed = withChanges(text, before, after);
        QCOMPARE(changed,
                 "entry = 'f'\nmine = 1\nconstraints = [\"A < max(n, 2)\"]\n\n[knobs]\nA = [1,2] # a\n"
                 "B = [\"1\", \"x, y\", \"float\"]\n\n[[args]]\nname = 'n'\ntype = 'i32'\n\n[sizes]\nn = [8, 16]\n");
        QVERIFY(withChanges(changed, draftOf(changed), before).ends_with("type = 'i32'\nvalue = 8\n"));
    }
};

QTEST_GUILESS_MAIN(ProposalTest)
#include "test_proposal.moc"
