#include "engine/actions/start/propose.h"
#include "engine/toolchains/files.h"
#include "engine/workloads/source/kernel_file.h"
#include "ui/common/format.h"
#include "ui/features.h"
#include "ui/kernel_form/kernel_form.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

namespace tw::ui {

namespace {

void editThenTune(Workbench& bench, const QString& path) {
    auto* form = new KernelForm(path, "Save and tune…", &bench);
    QObject::connect(
        form, &QDialog::accepted, &bench, [&bench, file = form->file()] { bench.offerRun(file, {}); },
        Qt::QueuedConnection);
    form->open();
}

/// A file that exists is opened as it is.
void describeProgram(Workbench& bench) {
    const auto begin = [&bench](const QString& chosen) {
        const QString file = chosen.endsWith(".toml", Qt::CaseInsensitive) ? chosen : chosen + ".toml";
        const auto create = [file] {
            if (!QFileInfo::exists(file)) {
                writeBytes(enginePath(file), newProgramText);
            }
        };
        runInBackground(
            &bench, create, [&bench, file] { editThenTune(bench, file); },
            [&bench](const QString& problem) { bench.messages()->showProblem(problem); });
    };
    QFileDialog* dialog = chooseFile(&bench, "Name a Kernel File in the Program's Folder", QFileDialog::AnyFile,
                                     "Kernel files (*.toml)", {}, begin);
    dialog->setOption(QFileDialog::DontConfirmOverwrite);
    dialog->selectFile("program.toml");
}

} // namespace

void installKernelForm(Workbench& bench) {
    bench.addFileKind({"C, C++, OpenCL and CUDA sources", "*.c *.cpp *.cc *.cxx *.cl *.cu",
                       [](const QString& path) { return isKernelSource(enginePath(path)); },
                       [&bench](const QString& source) { editThenTune(bench, source); }});
    bench.addCommand(
        {Command::Group::Open, "newProgram", "&Describe a Program…", {}, [&bench] { describeProgram(bench); }});
    const StudyData* data = bench.controller()->data();
    bench.addCommand({Command::Group::Edit, "editKernelFile", "Edit &Kernel File…", Qt::CTRL | Qt::Key_K,
                      [&bench, data] { (new KernelForm(qtText(data->workload().source), "Save", &bench))->open(); },
                      [data] { return data->workload().kind == kernelKind || data->isOfProgram(); }});
}

} // namespace tw::ui
