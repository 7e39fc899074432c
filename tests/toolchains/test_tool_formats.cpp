// What is read from other tools and from the settings file.
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/toolchains/placeholders.h"
#include "engine/toolchains/tar_archive.h"
#include "engine/toolchains/tool_settings.h"
#include "tests/toolchains/tools.h"

using namespace tw;
using namespace tw::test;

namespace {

std::vector<std::string> objectsInTar(const std::string& archive) {
    const ScratchFolder folder;
    writeFile(folder / "archive", archive);
    std::filesystem::create_directory(folder / "members");
    std::vector<std::string> objects;
    for (const std::filesystem::path& file : unpackObjects(folder / "archive", folder / "members")) {
        objects.push_back(contentsOf(file));
    }
    return objects;
}

} // namespace

class ToolFormatsTest : public QObject {
    Q_OBJECT

private slots:
    void oldDefaultStandardsAreRaised() {
        const auto standardOf = [](const Compiler& compiler, const char* source, const Words& flags = {}) {
            Words words = flagArguments(compiler, {.sources = {source}, .flags = flags});
            std::erase_if(words, [](const std::string& word) { return word.find("std") != 1; });
            return join(words, " ");
        };
        const Compiler msvc{.dialect = Compiler::Dialect::Msvc};
        const Compiler apple{.version = "Apple clang version 15.0.0"};
        QCOMPARE(standardOf(msvc, "k.c"), "/std:c11");
        QCOMPARE(standardOf(msvc, "k.cpp"), "/std:c++17");
        QCOMPARE(standardOf(msvc, "k.c", {"-std:c17"}), "-std:c17");
        QCOMPARE(standardOf(apple, "k.cpp"), "-std=gnu++17");
        QCOMPARE(standardOf(apple, "k.cpp", {"-std=c++20"}), "-std=c++20");
        QCOMPARE(standardOf(apple, "k.c"), "");
        QCOMPARE(standardOf({.version = "gcc 14"}, "k.cpp"), "");
    }

    void diagnosticsHaveTheirPlace_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const char* line, const char* file, const char* expected) {
            QTest::newRow(name) << line << file << expected;
        };
        row("gcc", "/a b/k.c:12:5: error: expected ';'", "/a b/k.c", "k.c:12:5: error: expected ';'");
        row("fatal", "k.c:1:10: fatal error: 'x.h' file not found", "k.c", "k.c:1:10: error: 'x.h' file not found");
        row("no column", "k.c:7: warning: \"N\" redefined", "k.c", "k.c:7: warning: \"N\" redefined");
        row("colours", "\x1b[1mk.c:2:3: \x1b[0m\x1b[0;1;31merror: \x1b[0mno\r", "k.c", "k.c:2:3: error: no");
        row("drive", "C:\\src\\k.c:3:4: note: here", "C:\\src\\k.c", "k.c:3:4: note: here");
        row("MSVC", "C:\\x (86)\\k.c(12,5): error C2065: 'n': undeclared identifier", "C:\\x (86)\\k.c",
            "k.c:12:5: error: C2065: 'n': undeclared identifier");
        row("old MSVC", "k.c(9) : fatal error C1189: #error: no", "k.c", "k.c:9: error: C1189: #error: no");
        row("link.exe", "k.obj : error LNK2019: unresolved external symbol f", "",
            "error: LNK2019: unresolved external symbol f");
        row("llc", "llc: error: llc: /t/k.ll:4:9: error: use of undefined value '%x'", "/t/k.ll",
            "k.ll:4:9: error: use of undefined value '%x'");
        row("GNU ld", "k.c:(.text+0x9): undefined reference to `f'", "", "error: undefined reference to `f'");
        row("lld", "ld.lld: error: unable to find library -lx", "", "error: unable to find library -lx");
        row("assert", "runner: /s/k.c:8: void k(float *): Assertion `n > 0' failed.", "/s/k.c",
            "k.c:8: error: Assertion `n > 0' failed");
    }

    void diagnosticsHaveTheirPlace() {
        QFETCH(QString, line);
        const auto found = parseDiagnostics("In file included from w.c:9:\n" + line.toStdString() +
                                            "\n   12 | a(1): error: b\n1 error generated.\n");
        QCOMPARE(found.size(), 1U);
        QTEST(asText(found.front().file), "file");
        QTEST(asText(textOf(found.front())), "expected");
    }

    void mistakesInSettingsHaveTheirLine_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        const QString head = "[[build_function]]\nname = 'mine'\n";
        const QString shared = head + "output = 'shared'\n";
        QTest::newRow("no format") << head + "command = ['cc', '{output}']"
                                   << "line 1: the build function mine must declare its output";
        QTest::newRow("bad format") << head + "output = 'zip'\ncommand = ['cc', '{output}']"
                                    << "line 3: the build function mine must";
        QTest::newRow("one text") << shared + "command = 'cc -o {output}'" << "line 4: command: give a list";
        QTest::newRow("empty") << shared + "command = []" << "name a program first";
        QTest::newRow("unknown") << shared + "command = ['cc', '{ouput}']"
                                 << "{ouput} is not a placeholder; use {output}";
        QTest::newRow("glued list") << shared + "command = ['cc', '{output}', '-x{sources}']" << "several arguments";
        QTest::newRow("brace") << shared + "command = ['cc', '{output']" << "stray brace";
        QTest::newRow("no output") << shared + "command = ['cc', '{sources}']" << "add {output}";
        QTest::newRow("taken") << "[[build_function]]\nname = 'tar'\ncommand = ['x']"
                               << "line 2: give the build function a name other";
        QTest::newRow("one bracket") << "[build_function]\nname = 'x'" << "two brackets";
        QTest::newRow("key") << "[worker]\nlibrarys = []" << "line 2: 'librarys' is not a key of [worker]";
        QTest::newRow("variable") << "[worker]\nenvironment = { 'A=B' = 'c' }" << "cannot be the name";
        QTest::newRow("level") << "[toolchain]\nandroid_api = 'new'" << "line 2: android_api";
    }

    void mistakesInSettingsHaveTheirLine() {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        const ScratchFolder folder;
        writeFile(folder / "settings.toml", text.toStdString());
        VERIFY_SAYS(errorOf([&] { readToolSettings(folder / "settings.toml"); }), expected);
    }

    void settingsStartFromTheirFolder() {
        const ScratchFolder folder;
        writeFile(folder / "settings.toml",
                  "\xef\xbb\xbftuner = 'ga'\r\n[worker]\r\nenvironment = { N = 2, P = '{settings_dir}' }\r\n"
                  "libraries = ['./a.so', 'libm.so.6']\r\npre_load = ['tools/hook', '{module}']\r\n");
        const WorkerSetup expected{{{"N", "2"}, {"P", pathText(folder.path())}},
                                   {pathText(folder / "a.so"), "libm.so.6"},
                                   {pathText(folder / "tools" / "hook"), "{module}"}};
        QCOMPARE(readToolSettings(folder / "settings.toml").worker, expected);
    }

    void valuesAreNeverSplitOrExpandedAgain() {
        const Words words =
            expandPlaceholders({"cc", "{defines}", "{flags}", "-o{output}", "{{x}}"}, [](const std::string& name) {
                return name == "defines" ? Words{"-DA=1 2", "-DB={output}"} : name == "flags" ? Words{} : Words{"a b"};
            });
        QCOMPARE(words, (Words{"cc", "-DA=1 2", "-DB={output}", "-oa b", "{x}"}));
    }

    void archivesAgreeWithTar() {
        NEEDS("tar");
        const ScratchFolder folder;
        const std::vector<std::string> objects = {std::string(512, 'a'), "b"};
        writeFile(folder / "0.o", objects[0]);
        writeFile(folder / "1.o", objects[1]);
        packTar(folder / "ours.tar", {folder / "0.o", folder / "1.o"});
        std::filesystem::remove(folder / "1.o");
        QCOMPARE(runTool({{"tar", "xf", "ours.tar"}, {}, folder.path(), 60}).failure, "");
        const std::string longName = std::string(120, 'n') + ".o";
        std::filesystem::rename(folder / "1.o", folder / longName);
        writeFile(folder / "notes.txt", "no object");
        for (const char* option : {"--format=pax", "-z"}) {
            QCOMPARE(
                runTool({{"tar", "-c", option, "-f", "theirs", "0.o", "notes.txt", longName}, {}, folder.path(), 60})
                    .failure,
                "");
            const std::string archive = contentsOf(folder / "theirs");
            QCOMPARE(objectsInTar(archive), objects);
            QCOMPARE(errorCodeOf([&] { objectsInTar(archive.substr(0, 100)); }), "bad_archive");
        }
        QCOMPARE(errorCodeOf([&] { objectsInTar(contentsOf(folder / "ours.tar").substr(0, 700)); }), "bad_archive");
    }

    void membersStayInTheirFolder() {
        NEEDS("tar");
        NEEDS("sh");
        const ScratchFolder folder;
        std::filesystem::create_directory(folder / "in");
        writeFile(folder / "in" / "good.o", "good");
        std::filesystem::create_symlink(folder / "mine.o", folder / "in" / "link.o");
        const auto pack = [&](const std::string& member) {
            return runTool({{"tar", "-cPf", "../a.tar", "good.o", member}, {}, folder / "in", 60}).failure;
        };
        const auto unpack = [&] { return unpackObjects(folder / "a.tar", folder / "out"); };
        for (const std::string& member : Words{"../mine.o", pathText(folder / "mine.o"), "link.o"}) {
            writeFile(folder / "mine.o", "packed");
            QCOMPARE(pack(member), "");
            writeFile(folder / "mine.o", "mine");
            std::filesystem::remove_all(folder / "out");
            std::filesystem::create_directory(folder / "out");
            QCOMPARE(errorCodeOf(unpack) == "bad_archive", member.starts_with(".."));
            QCOMPARE(contentsOf(folder / "mine.o"), "mine");
        }
        QCOMPARE(unpack(), Paths{folder / "out" / "good.o"});
    }
};

QTEST_GUILESS_MAIN(ToolFormatsTest)
#include "test_tool_formats.moc"
