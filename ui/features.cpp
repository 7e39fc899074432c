#include "ui/analysis/analysis_page.h"
#include "ui/devices/devices_panel.h"
#include "ui/evaluation/evaluation_page.h"
#include "ui/failures/failures_panel.h"
#include "ui/importing/import_bar.h"
#include "ui/inspector/inspector.h"
#include "ui/panels/study_panels.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

namespace tw::ui {

void installFeatures(Workbench& bench) {
    installStudyPanels(bench);

    installInspector(bench);
    installFailures(bench);

    installAnalysis(bench);
    installEvaluation(bench);

    installImporting(bench);
    installDevices(bench);
}

} // namespace tw::ui
