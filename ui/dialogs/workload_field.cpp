#include "ui/dialogs/workload_field.h"

#include "engine/actions/start/propose.h"
#include "engine/base/text.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/kernel_form/kernel_form.h"
#include "ui/panels/workload_panel.h"
#include "ui/session/background.h"

#include <QFormLayout>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>
#include <QPushButton>

namespace tw::ui {
namespace {

constexpr int typingPauseMs = 300;

/// As the command line's --dim and --shape take them.
std::vector<std::string> answersOf(const std::map<std::string, QLineEdit*>& fields) {
    return transformed(
        fields, [](const auto& entry) { return entry.first + '=' + entry.second->text().trimmed().toStdString(); });
}

} // namespace

WorkloadField::WorkloadField()
    : source_(named(new QLineEdit, "source", "Model, source, kernel file or operator")),
      edit_(makeButton("Edit &kernel file…", "editKernel", "quiet")),
      message_(new MessageBar("workloadMessage", false)), questions_(new QWidget) {
    source_->setPlaceholderText("A source, a kernel file, an ONNX model, or dense:m=128,n=768,k=768");
    panel_ = new WorkloadPanel(&preview_, nullptr);
    QLayout* choice = withBrowseButton(source_, [this] {
        chooseFile(
            this, "Choose What to Tune", QFileDialog::ExistingFile,
            "Models, sources and kernel files (*.onnx *.c *.cpp *.cc *.cxx *.cl *.cu *.toml *.json);;All files (*)", {},
            [this](const QString& path) { source_->setText(path); });
    });
    setLayout(vbox({hbox({{makeHeading("What to tune"), 1}, edit_}), choice, questions_, {panel_, 1}, message_}, 8));
    questions_->hide();
    edit_->setEnabled(false);
    connect(edit_, &QPushButton::clicked, this, &WorkloadField::editKernelFile);

    typing_.setSingleShot(true);
    connect(&typing_, &QTimer::timeout, this, &WorkloadField::read);
    connect(source_, &QLineEdit::textChanged, this, &WorkloadField::invalidate);
    setFocusProxy(source_);
}

void WorkloadField::propose(const QString& source, const std::string& sizes) {
    const QJsonObject stored = QJsonDocument::fromJson(QByteArray::fromStdString(sizes)).object();
    for (const char* kind : {"dims", "shapes"}) {
        const QVariantMap answers = stored[kind].toObject().toVariantMap();
        for (auto answer = answers.begin(); answer != answers.end(); ++answer) {
            const QStringList shape = answer->toStringList();
            knownSizes_[answer.key()] = shape.isEmpty() ? answer->toString() : shape.join('x');
        }
    }
    if (source_->text().isEmpty()) {
        source_->setText(source);
    }
    typing_.start(0);
}

void WorkloadField::invalidate() {
    reading_.abandon();
    workload_.reset();
    typing_.start(typingPauseMs);
    emit changed();
}

void WorkloadField::read() {
    const QString source = source_->text().trimmed();
    preview_.clear();
    message_->hide();
    panel_->table()->setEmptyText(
        source.isEmpty() ? "Choose a source or a model, or type an operator, to see its tasks." : "Reading…");
    const QFileInfo file(pathIn(source_));
    const bool isSource = isKernelSource(enginePath(source));
    edit_->setEnabled((isSource || source.endsWith(".toml", Qt::CaseInsensitive)) && file.isFile());
    if (source.isEmpty()) {
        ask({});
        askedFor_.clear();
    } else if (isSource && !file.isFile()) {
        showProblem("There is no file “" + source + "”; check its path.");
    } else if (isSource && QFileInfo::exists(qtPath(kernelFileBeside(enginePath(file.filePath()))))) {
        source_->setText(qtPath(kernelFileBeside(enginePath(file.filePath()))));
    } else if (isSource) {
        panel_->table()->setEmptyText("A source is tuned through its kernel file.");
        editKernelFile();
    } else if (source != askedFor_) {
        readInputs(source);
    } else {
        readTasks(source);
    }
}

void WorkloadField::editKernelFile() {
    auto* form = new KernelForm(pathIn(source_), "Save", this);
    // Even if it is closed, the file may have been proposed, or saved for a check.
    connect(form, &QDialog::finished, this, [this, file = form->file()] {
        if (QFileInfo::exists(file)) {
            source_->setText(file);
            invalidate();
        }
    });
    form->open();
}

void WorkloadField::readInputs(const QString& source) {
    const auto carryOn = [this, source](const std::vector<ModelInput>& inputs) {
        askedFor_ = source;
        ask(inputs);
        readTasks(source);
    };
    // What is no model has no inputs to ask about, and readTasks will say what is wrong with it.
    fetchInBackground(
        reading_.restart(), [source] { return inputsOfModel(enginePath(source)); }, carryOn,
        [carryOn](const QString&) { carryOn({}); });
}

void WorkloadField::ask(const std::vector<ModelInput>& inputs) {
    dims_.clear();
    shapes_.clear();
    QFormLayout* form = makeForm();
    form->setContentsMargins({});
    QWidget* questions = frameOf(form);
    const auto addQuestion = [&](const QString& name, const QString& where, const char* hint, const QString& answer) {
        auto* field = named(new QLineEdit(knownSizes_.value(name, answer)), qPrintable("dimension " + name), name);
        field->setPlaceholderText(hint);
        field->setMaximumWidth(fontMetrics().height() * 8);
        connect(field, &QLineEdit::textChanged, this, &WorkloadField::invalidate);
        auto* place = new ElidedLabel("muted");
        place->setText(where);
        QLayout* row = hbox({{field, 1}, {place, 1}}, 10);
        addField(form, fontMetrics().elidedText(name, Qt::ElideMiddle, 200).replace('&', "&&"), field, row);
        return field;
    };
    for (const ModelInput& input : inputs) {
        if (!input.hasRank) {
            shapes_[input.name] = addQuestion(qtText(input.name), "the input's whole shape", "1x3x224x224", {});
        }
        for (const InputDimension& dimension : input.dimensions) {
            if (dimension.size == 0 && !dims_.contains(dimension.name)) {
                const QString where = QString("in “%1”, %2").arg(qtText(input.name), qtText(shapeTextOf(input)));
                dims_[dimension.name] =
                    addQuestion(qtText(dimension.name), (dimension.batch ? "batch size " : "") + where, "size or range",
                                dimension.batch ? "1" : "");
            }
        }
    }
    delete layout()->replaceWidget(questions_, questions);
    delete std::exchange(questions_, questions);
    questions_->setVisible(form->rowCount() > 0);

    QWidget* previous = source_;
    for (QLineEdit* field : questions->findChildren<QLineEdit*>()) {
        setTabOrder(std::exchange(previous, field), field);
    }
}

void WorkloadField::readTasks(const QString& source) {
    for (const QLineEdit* field : questions_->findChildren<QLineEdit*>()) {
        if (field->text().trimmed().isEmpty()) {
            message_->showNotice("This model leaves sizes open. Enter the size that you will run it with, or a range "
                                 "such as 1..256 to choose one in each call.");
            panel_->table()->setEmptyText("The tasks appear once every size is known.");
            return;
        }
    }
    const auto work = [source, dims = answersOf(dims_), shapes = answersOf(shapes_)] {
        const ModelOptions options = parseModelOptions(dims, shapes);
        const WorkloadRequest workload{source.toStdString(), options.dims, options.shapes};
        const TaskList list = tw::readTasks(workload);
        const bool isOwn = !list.tasks.empty() && !list.tasks.front().isOperator();
        return std::tuple(workload, list,
                          isOwn ? workloadNamed(list.tasks.front().kind).gpuNeedOf(readWorkload(workload))
                                : std::nullopt);
    };
    const auto show = [this](const std::tuple<WorkloadRequest, TaskList, std::optional<GpuNeed>>& result) {
        const auto& [workload, list, need] = result;
        gpuApi_ = need ? std::optional(need->api) : std::nullopt;
        preview_.apply({.tasks = list});
        if (list.tasks.empty()) {
            showProblem("This model has no layer that can be tuned. “Not tuned” gives the reason for each node.");
            return;
        }
        std::vector<Message> lines = transformed(list.notices, storedMessage);
        if (list.exportable == true) {
            lines.insert(lines.begin(), exportableText);
        }
        message_->showNotice(windowText(lines));
        workload_ = workload;
        emit changed();
    };
    fetchInBackground(reading_.restart(), work, show, [this](const QString& message) { showProblem(message); });
}

void WorkloadField::showProblem(const QString& message) {
    message_->showProblem(message);
    panel_->table()->setEmptyText("No tasks.");
}

} // namespace tw::ui
