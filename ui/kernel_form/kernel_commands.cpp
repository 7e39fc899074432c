#include "engine/actions/start/propose.h"
#include "engine/workloads/source/kernel_file.h"
#include "ui/common/format.h"
#include "ui/features.h"
#include "ui/kernel_form/kernel_form.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

namespace tw::ui {

void installKernelForm(Workbench& bench) {
    bench.addFileKind({"C, C++, OpenCL and CUDA sources", "*.c *.cpp *.cc *.cxx *.cl *.cu",
                       [](const QString& path) { return isKernelSource(enginePath(path)); },
                       [&bench](const QString& source) {
                           auto* form = new KernelForm(source, "Save and tune…", &bench);
                           QObject::connect(
                               form, &QDialog::accepted, &bench,
                               [&bench, file = form->file()] { bench.offerRun(file, {}); }, Qt::QueuedConnection);
                           form->open();
                       }});
    const StudyData* data = bench.controller()->data();
    bench.addCommand({Command::Group::Edit, "editKernelFile", "Edit &Kernel File…", Qt::CTRL | Qt::Key_K,
                      [&bench, data] { (new KernelForm(qtText(data->workload().source), "Save", &bench))->open(); },
                      [data] { return data->workload().kind == kernelKind; }});
}

} // namespace tw::ui
