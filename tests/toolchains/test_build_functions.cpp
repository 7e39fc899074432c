// Build functions with real compilers. Android's and Microsoft's tools are stand-ins that record their arguments.
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/compiler/llvm/binary_file.h"
#include "engine/toolchains/build_functions.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/toolchains/module_build.h"
#include "engine/toolchains/survey.h"
#include "engine/trial/facts.h"
#include "engine/trial/kernel_object.h"
#include "engine/workers/build_pool.h"
#include "tests/toolchains/tools.h"

#include <QScopeGuard>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const std::string ownFunctions = R"(
[[build_function]]
name = "as shared"
output = "shared"
command = ["cc", "-shared", "-fPIC", "{defines}", "{includes}", "{sources}", "-o", "{output}"]
[[build_function]]
name = "as object"
output = "object"
command = ["cc", "-c", "-fPIC", "-DVALUE={knob:VALUE}", "{includes}", "{source}", "-o", "{output}", "-MMD", "-MF", "{depfile}"]
[[build_function]]
name = "as archive"
output = "tar"
command = ["./pack", "{output}", "{defines}", "{includes}", "{source}"]
[[build_function]]
name = "mislabelled"
output = "shared"
command = ["cc", "-c", "{defines}", "{includes}", "{source}", "-o", "{output}"]
[[build_function]]
name = "idle"
output = "shared"
command = ["true", "{defines}", "{output}"]
[[build_function]]
name = "absent"
output = "shared"
command = ["no-such-compiler", "{defines}", "{output}"]
[[build_function]]
name = "links"
output = "shared"
command = ["cc", "-shared", "{sources}", "-o", "{output}"]
[[build_function]]
name = "from ir"
output = "object"
command = ["./spoil", "{ir}", "{output}"]
)";

/// Sets a variable until the guard ends.
auto withVariable(const char* name, const std::string& value) {
    const QByteArray before = qgetenv(name);
    qputenv(name, QByteArray::fromStdString(value));
    return qScopeGuard([name, before] { before.isNull() ? qunsetenv(name) : qputenv(name, before); });
}

BuildReply buildOperator(const BuildFunction& function, const Target& target, const fs::path& module) {
    const Operator op{Dense{4, 16, 8}};
    const Space space = scheduleSpace(op, {target});
    return buildNow(BuildModule{specOf(op), space.configAt(space.baseline), target, 1, module, function});
}

} // namespace

class BuildFunctionsTest : public QObject {
    Q_OBJECT

    std::optional<ScratchFolder> folder_;
    ToolSettings settings_;
    SourceBuild build_;

    fs::path at(std::string_view name) const { return *folder_ / name; }

    BuildFunction resolve(const std::string& name, BuildInput input = BuildInput::Source) const {
        return resolveBuildFunction(name, settings_, input, build_.target);
    }

    int answerOfModule() const { return SharedLibrary(build_.module).function<int()>("answer")(); }

private slots:
    void init() {
        NEEDS("sh");
        NEEDS("cc");
        folder_.emplace();
        fs::create_directory(at("more"));
        writeFile(at("k.c"), "#include <stdint.h>\n#include \"near.h\"\nint answer(void) { return BASE + VALUE; }\n");
        writeFile(at("near.h"), "#include <far.h>\n");
        writeFile(at("more/far.h"), "#define BASE 40\n");
        writeFile(at("settings.toml"), ownFunctions);
        writeScript(at("pack"), R"(out=$1; shift; cc -c -fPIC "$@" -o packed.o && tar czf "$out" packed.o)");
        settings_ = readToolSettings(at("settings.toml"));
        build_ = {.sources = {at("k.c")},
                  .macros = {{"VALUE", "2"}},
                  .includePaths = {at("more")},
                  .exports = {"answer"},
                  .target = hostTarget(),
                  .module = at("out/module.so")};
    }

    void eachGivesAModuleThatRuns_data() {
        QTest::addColumn<QString>("function");
        QTest::addColumn<QString>("compiler");
        QTest::newRow("clang") << "default" << "clang";
        QTest::newRow("gcc") << "default" << "gcc";
        QTest::newRow("C++ driver") << "default" << "c++";
        for (const char* name : {"tar", "as shared", "as object", "as archive"}) {
            QTest::newRow(name) << name << "cc";
        }
    }

    void eachGivesAModuleThatRuns() {
        QFETCH(QString, function);
        QFETCH(QString, compiler);
        NEEDS(compiler);
        settings_.compiler = {compiler.toStdString()};
        const BuildReply built = buildSources(resolve(function.toStdString()), build_, readBinary);
        QVERIFY2(built.outcome.ok(), built.outcome.message.c_str());
        QCOMPARE(answerOfModule(), 42);
        QCOMPARE(std::distance(fs::directory_iterator(at("out")), {}), 1);
    }

    void aCompileErrorKeepsItsPlaceSourceAndCommand() {
        writeFile(at("k.c"), "int answer(void) {\n    return VALUE + missing;\n}\n");
        build_.macros.emplace_back("TEXT", "\"it's $(touch made) `touch made`\"");
        const Outcome outcome = buildSources(resolve("default"), build_, readBinary).outcome;
        QCOMPARE(outcome.status, Status::BuildError);
        QCOMPARE(outcome.phase, Phase::Compile);
        VERIFY_SAYS(outcome.message, "k.c:2:20: error: ");
        QCOMPARE(factOf(outcome, fact::sourceText), contentsOf(at("k.c")));
        const ToolResult pasted = runTool({{"sh", "-c", factOf(outcome, fact::command)}, {}, folder_->path(), 60});
        QCOMPARE(parseDiagnostics(pasted.printed), parseDiagnostics(outcome.log));
        QVERIFY(!fs::exists(at("made")));
    }

    void aMissingLibraryFailsInTheLinkPhase() {
        build_.libraries = {"no_such_library"};
        const Outcome outcome = buildSources(resolve("default"), build_, readBinary).outcome;
        QCOMPARE(outcome.phase, Phase::Link);
        VERIFY_SAYS(outcome.message, "no_such_library");
    }

    void anEntryThatIsNotExportedIsExplained() {
        writeFile(at("k.c"), "static int answer(void) { return 1; }\nint other(void) { return answer(); }\n");
        VERIFY_SAYS(buildSources(resolve("default"), build_, readBinary).outcome.message, "does not export answer");
        QVERIFY(!fs::exists(build_.module));
        writeFile(at("k.c"), "__attribute__((visibility(\"hidden\"))) int answer(void) { return 1; }\n");
        VERIFY_SAYS(buildSources(resolve("default"), build_, readBinary).outcome.message, "does not export answer");
        NEEDS("c++");
        build_.sources = {at("k.cpp")};
        writeFile(at("k.cpp"), "int answer() { return 1; }\n");
        VERIFY_SAYS(buildSources(resolve("default"), build_, readBinary).outcome.message, "declare it extern \"C\"");
        writeFile(at("k.cpp"), "extern \"C\" int answer() { try { throw 42; } catch (int n) { return n; } }\n");
        QVERIFY(buildSources(resolve("default"), build_, readBinary).outcome.ok());
        QCOMPARE(answerOfModule(), 42);
    }

    void mistakesOfTheUsersFunctionAreNamed() {
        VERIFY_SAYS(errorOf([&] { resolve("absent"); }), "needs no-such-compiler, which was not found");
        VERIFY_SAYS(errorOf([&] { resolve("links"); }), "same code for every config");
        VERIFY_SAYS(errorOf([&] { resolve("idle", BuildInput::Operator); }), "add {sources} or {ir}");
        VERIFY_SAYS(errorOf([&] { resolve("trr"); }), "use one of default, tar, ndk, as shared");
        VERIFY_SAYS(buildSources(resolve("mislabelled"), build_, readBinary).outcome.message,
                    R"(output "shared" but wrote "object")");
        QVERIFY(buildSources(resolve("default"), build_, readBinary).outcome.ok());
        VERIFY_SAYS(buildSources(resolve("idle"), build_, readBinary).outcome.message, "wrote no output");
    }

    void theIdentityFollowsTheTool() {
        const std::string before = resolve("as archive").identity;
        QCOMPARE(resolve("as archive").identity, before);
        writeScript(at("pack"), "exit 1");
        QVERIFY(resolve("as archive").identity != before);
        QCOMPARE(resolve("tar", BuildInput::Operator).identity, "");
    }

    void withoutACompilerTheSurveySaysWhatToInstall() {
        QVERIFY(surveyBuildFunctions({}, hostTarget()).front().usable);
        const auto noPath = withVariable("PATH", pathText(at("more")));
        const auto noChoice = withVariable("CC", "");
        const BuildFunctionReport report = surveyBuildFunctions({}, hostTarget()).front();
        QVERIFY(!report.usable);
        VERIFY_SAYS(report.message, "install");
        VERIFY_SAYS(errorOf([&] { resolve("tar", BuildInput::Operator); }), "tar program, which was not found");
        QVERIFY(buildOperator(resolve("default", BuildInput::Operator), hostTarget(), build_.module).outcome.ok());
    }

    void theNdkIsFoundInThreeWays() {
        if (hostTarget().os != Os::Linux) {
            QSKIP("The stand-in builds for this machine.");
        }
        const fs::path tools = at("ndk/toolchains/llvm/prebuilt/linux-x86_64/bin");
        writeScript(tools / "clang", R"(echo "$1" > "$0.target"; shift; exec cc "$@")");
        writeScript(tools / "aarch64-linux-android28-clang", R"(exec cc "$@")");
        const auto noHome = withVariable("ANDROID_NDK_HOME", "");
        const auto noCompiler = withVariable("TVM_NDK_CC", "");
        VERIFY_SAYS(errorOf([&] { resolve("ndk"); }), "set ANDROID_NDK_HOME or TVM_NDK_CC");

        const auto compiler = withVariable("TVM_NDK_CC", pathText(tools / "aarch64-linux-android28-clang"));
        QCOMPARE(resolve("ndk").compiler.command, Words{pathText(tools / "aarch64-linux-android28-clang")});
        const auto home = withVariable("ANDROID_NDK_HOME", pathText(at("more")));
        VERIFY_SAYS(errorOf([&] { resolve("ndk"); }), "named by ANDROID_NDK_HOME, is not an NDK");

        settings_.ndk = at("ndk");
        settings_.androidApi = 30;
        QVERIFY(buildSources(resolve("ndk"), build_, readBinary).outcome.ok());
        QCOMPARE(answerOfModule(), 42);
        VERIFY_SAYS(contentsOf(tools / "clang.target"), "-linux-android30");
        const BuildReply reply = buildOperator(resolve("ndk", BuildInput::Operator), hostTarget(), at("out/dense.so"));
        QVERIFY2(reply.outcome.ok(), reply.outcome.message.c_str());
        VERIFY_SAYS(factOf(reply.outcome, fact::command), "-linux-android30");
    }

    void msvcIsFoundThroughVswhere() {
        const fs::path tools = at("VS/VC/Tools/MSVC/14.40.1");
        writeScript(at("Microsoft Visual Studio/Installer/vswhere.exe"), concat("printf '%s\\r\\n' '", at("VS"), "'"));
        for (const char* host : {"Hostx64", "Hostarm64"}) {
            writeScript(tools / "bin" / host / "x64/cl.exe",
                        "[ $# = 0 ] && echo 'Microsoft (R) C/C++ Optimizing Compiler Version 19.40' && exit\n"
                        "echo \"k.c(3,8): error C2065: $INCLUDE\"; exit 2");
        }
        for (const char* folder :
             {"VS/VC/Tools/MSVC/14.9.1", "Windows Kits/10/Include/10.0.9.0", "Windows Kits/10/Include/10.0.22.0"}) {
            fs::create_directories(at(folder));
        }
        const auto programs = withVariable("ProgramFiles(x86)", pathText(folder_->path()));
        const auto noOthers = withVariable("PATH", pathText(at("more")));
        build_.target = {Isa::Avx2, Os::Windows};
        const BuildFunction function = resolve("default");
        VERIFY_SAYS(function.identity, "Version 19.40");
        const Outcome outcome = buildSources(function, build_, readBinary).outcome;
        VERIFY_SAYS(outcome.message, "k.c:3:8: error: C2065");
        VERIFY_SAYS(outcome.log, "Include/10.0.22.0/ucrt");
        VERIFY_SAYS(factOf(outcome, fact::command), "/std:c11 /arch:AVX2");
        VERIFY_SAYS(join(linkCommand(function.compiler, build_, {"k.obj"}), " "), "/link /EXPORT:answer");
    }

    void operatorsGoThroughTarForEverySystem() {
        for (const Os system : {Os::Linux, Os::Windows, Os::MacOs}) {
            const BuildReply reply =
                buildOperator(resolve("tar", BuildInput::Operator), {Isa::Avx2, system}, build_.module);
            QVERIFY2(reply.outcome.ok(), reply.outcome.message.c_str());
            QCOMPARE(readBinary(reply.object.code).format, OutputFormat::Object);
            const std::string library = contentsOf(build_.module);
            const Words exported = readBinary(library).exports.value();
            QCOMPARE(exported.size(), 4U);
            QCOMPARE(std::ranges::count(exported, reply.object.symbol + "_run"), 1);
            QVERIFY(!readBinary(library.substr(0, 100)).exports);
        }
    }

    void operatorsGoThroughTheUsersFunction() {
        QVERIFY(buildOperator(resolve("links", BuildInput::Operator), hostTarget(), build_.module).outcome.ok());
        NEEDS("clang");
        writeScript(at("spoil"), R"(echo 'not ir' >> "$1"; exec clang -c "$1" -o "$2")");
        const Outcome outcome =
            buildOperator(resolve("from ir", BuildInput::Operator), hostTarget(), build_.module).outcome;
        QCOMPARE(outcome.status, Status::BuildError);
        QCOMPARE(firstError(parseDiagnostics(outcome.log)).value().file, factOf(outcome, fact::source));
        VERIFY_SAYS(factOf(outcome, fact::sourceText), "define ");
    }
};

QTEST_GUILESS_MAIN(BuildFunctionsTest)
#include "test_build_functions.moc"
