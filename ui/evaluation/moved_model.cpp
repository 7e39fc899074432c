#include "ui/evaluation/moved_model.h"

#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"

namespace tw::ui {

void offerToLocateModel(MessageBar* bar, const Problem& problem, const std::function<void(const QString&)>& located) {
    if (problem.code == "model_moved" || problem.code == "model_changed" || problem.code == "no_model") {
        bar->offer("Locate the model…", [bar, located] {
            chooseFile(bar, "Locate the Model", QFileDialog::ExistingFile, "ONNX models (*.onnx);;All files (*)", {},
                       located);
        });
    }
}

} // namespace tw::ui
