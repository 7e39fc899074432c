#pragma once

#include "engine/base/qt/toml_edit.h"
#include "tests/study/scratch_folder.h"
#include "tests/ui/window_driver.h"
#include "ui/common/format.h"

#define VERIFY_HOLDS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(text))

namespace tw::ui {

/// For the tests that tune rated_program, each in a folder of its own.
class ProgramDriver : public WindowDriver {
protected:
    std::unique_ptr<test::ScratchFolder> files_;

    QString pathOf(const char* name) const { return qtPath(*files_ / name); }
    QString contentsOf(const char* name) const { return qtText(test::contentsOf(*files_ / name)); }
    bool hasRun() const { return QFile::exists(pathOf("ran.txt")); }

    static QString ratedProgram() {
        return QStandardPaths::findExecutable("rated_program", {QCoreApplication::applicationDirPath()});
    }

    /// Its best level is 5, at 600 MB/s, and level 3 does not build. `job` is what the run command asks for.
    static std::string programText(const char* job = "run") {
        const std::string program = tomlLiteral(ratedProgram().toStdString());
        return concat("[knobs]\nLEVEL = [2, 1, 3, 4, 5]\nMODE = ['plain', 'two words']\n\n[command]\n", "build = [",
                      program, ", 'build', '{LEVEL}', '{dir}']\n", "run = [", program, ", '", job, "', '{LEVEL}']\n",
                      "environment = { RATED_MODE = '{MODE}' }\n",
                      "score = 'rate: (\\S+)'\nunit = 'MB/s'\ngoal = 'max'\n");
    }

    void writeProgram(const std::string& text = programText()) {
        files_ = std::make_unique<test::ScratchFolder>();
        test::writeFile(*files_ / "rated.c", "int main(void) {\n    return work(LEVEL);\n}\n");
        test::writeFile(*files_ / "rated.toml", text);
    }

    /// Up to the question whether its commands may run.
    void startProgram(const QString& trials) const {
        drop(pathOf("rated.toml"));
        AWAIT(canClick("start"));
        enter("study", pathOf("rated.tw"));
        chooseBudget(trials, "trials in all");
        click("start");
    }

    void tuneProgram(const QString& trials) const {
        startProgram(trials);
        click("trustCommands");
        AWAIT(state() == State::Finished || state() == State::Failed);
        QCOMPARE(state(), State::Finished);
    }

    /// Whether the waiting program has left no new mark for a while.
    bool hasEnded() const {
        const QString marks = contentsOf("ran.txt");
        QTest::qWait(300);
        return contentsOf("ran.txt") == marks;
    }

    /// As wide as on a usual screen, which the one off screen is not.
    void photographForm(const QString& name) const {
        shown("kernelForm")->resize(1200, shown("kernelForm")->height());
        photograph(name, shown("kernelForm"));
    }

    void decline() const {
        AWAIT(shown("trustDialog"));
        QTest::keyClick(shown("trustDialog"), Qt::Key_Escape);
    }
};

} // namespace tw::ui
