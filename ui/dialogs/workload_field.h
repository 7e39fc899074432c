#pragma once

#include "engine/compiler/model.h"
#include "engine/workloads/workload.h"
#include "ui/common/job.h"
#include "ui/models/study_data.h"

#include <QMap>
#include <QTimer>
#include <QWidget>

class QLineEdit;
class QPushButton;

namespace tw::ui {

class MessageBar;
class WorkloadPanel;

/// A model, a source, a kernel file or an operator, the dimensions that the model leaves open, and a preview of its
/// tasks.
class WorkloadField : public QWidget {
    Q_OBJECT

public:
    WorkloadField();

    /// `sizes` are first answers, as WorkloadRecord::options has them. What the user has typed by now stays.
    void propose(const QString& source, const std::string& sizes);

    /// Nothing while it is being read, is unsound or lacks a dimension.
    const std::optional<WorkloadRequest>& workload() const { return workload_; }
    std::vector<Task> tasks() const { return transformed(preview_.tasks(), &TaskEntry::task); }
    std::optional<GpuApi> gpuApi() const { return gpuApi_; }

signals:
    void changed();

private:
    void invalidate();
    void read();
    void editKernelFile();
    void readInputs(const QString& source);
    void readTasks(const QString& source);
    void ask(const std::vector<ModelInput>& inputs);
    void showProblem(const QString& message);

    std::optional<GpuApi> gpuApi_;
    QLineEdit* source_;
    QPushButton* edit_;
    MessageBar* message_;
    QWidget* questions_;
    WorkloadPanel* panel_ = nullptr;
    /// By the dimension's name, and by that of an input without a rank.
    std::map<std::string, QLineEdit*> dims_, shapes_;
    QString askedFor_;
    QMap<QString, QString> knownSizes_;

    StudyData preview_;
    std::optional<WorkloadRequest> workload_;
    QTimer typing_;
    Job reading_;
};

} // namespace tw::ui
