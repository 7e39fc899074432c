#include "ui/dialogs/preferences_dialog.h"

#include "engine/actions/doctor.h"
#include "engine/base/error.h"
#include "engine/base/platform/onnx_runtime_library.h"
#include "engine/base/text.h"
#include "engine/toolchains/compilers.h"
#include "engine/trial/blas.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/tuning/options/stored_tools.h"
#include "ui/common/format.h"
#include "ui/dialogs/fields.h"
#include "ui/session/background.h"
#include "ui/session/editor.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>
#include <QSettings>
#include <QStandardPaths>
#include <QTemporaryFile>

#include <algorithm>
#include <optional>

namespace tw::ui {
namespace {

struct PreferredTools {
    /// Nothing unless the user chose another.
    std::optional<QStringList> compiler;
    QString editor;
    QStringList folders;
    /// Nothing unless the user changed them.
    std::optional<std::string> onnxRuntime, blasLibrary;
};

/// Throws unless all of them work. Only then is the settings file changed.
void checkAndStore(const PreferredTools& tools) {
    const QString program = QProcess::splitCommand(tools.editor).value(0);
    if (!tools.editor.isEmpty() && QStandardPaths::findExecutable(program).isEmpty()) {
        throw InputError("bad_option", concat("The editor “", program.toStdString(),
                                              "” was not found. Put a path that has spaces in double quotes."));
    }
    for (const QString& folder : tools.folders) {
        if (!folder.isEmpty() && !(QDir().mkpath(folder) && QTemporaryFile(folder + "/XXXXXX").open())) {
            throw InputError("bad_option",
                             concat("Nothing can be written in “", folder.toStdString(), "”. Choose another folder."));
        }
    }
    if (tools.blasLibrary && !tools.blasLibrary->empty() && !isBlasName(*tools.blasLibrary)) {
        throw InputError("bad_option", concat("For BLAS, ", blasNameAdvice));
    }
    if (tools.onnxRuntime && !tools.onnxRuntime->empty()) {
        if (const std::string problem = tryOnnxRuntime(*tools.onnxRuntime).problem; !problem.empty()) {
            throw InputError("bad_option", problem);
        }
    }
    if (tools.compiler) {
        ToolSettings settings = readToolSettings(settingsFileOf({}));
        settings.compiler = transformed(*tools.compiler, [](const QString& word) { return word.toStdString(); });
        try {
            if (!settings.compiler.empty()) {
                findCompiler(settings, hostTarget());
            }
        } catch (const WorkError&) {
            throw InputError("bad_option", concat("“", join(settings.compiler, " "),
                                                  "” does not answer as a C compiler does. Choose another."));
        }
        storeCompiler(defaultSettingsFile(), settings.compiler);
    }
    if (tools.onnxRuntime) {
        storeOnnxRuntime(defaultSettingsFile(), *tools.onnxRuntime);
    }
    if (tools.blasLibrary) {
        storeBlasLibrary(defaultSettingsFile(), *tools.blasLibrary);
    }
}

class PreferencesDialog : public Dialog {
public:
    explicit PreferencesDialog(QWidget* parent)
        : Dialog(parent, "Preferences", "preferencesDialog", "preferencesMessage",
                 makeButton("Save", "savePreferences", "primary")),
          compiler_(named(new QComboBox, "preferredCompiler", "Compiler")),
          editors_(named(new QComboBox, "preferredEditor", "Editor")),
          editor_(named(new QLineEdit, "editorCommand", "The editor's command")),
          peer_(named(new QLineEdit, "onnxRuntime", "Where ONNX Runtime is")),
          blas_(named(new QLineEdit, "blasLibrary", "BLAS library")),
          studies_(named(new QLineEdit, "studyFolder", "Folder for new studies")),
          exports_(named(new QLineEdit, "exportFolder", "Folder for exports")) {
        QFormLayout* form = makeForm();
        addCompiler(form);
        addPeer(form);
        addBlas(form);
        addEditor(form);
        addFolder(form, "New &studies", studies_, studyFolderKey, usualStudyFolder());
        addFolder(form, "E&xports", exports_, exportFolderKey, "Where you last exported");
        layOut({form, Filler()}, 8);
        resize(54 * fontMetrics().height(), 0);
        connect(acceptButton(), &QPushButton::clicked, this, &PreferencesDialog::save);
        findCompilers();
    }

private:
    static void addHint(QFormLayout* form, const QString& text) {
        QLabel* hint = makeLabel(text, "muted");
        hint->setContentsMargins(0, 0, 0, 8);
        form->addRow(QString(), hint);
    }

    void addCompiler(QFormLayout* form) {
        compiler_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        compiler_->addItem("Looking for compilers…", QStringList());
        QPushButton* browse = named(makeButton("Browse…", ""), "browseCompiler", "Browse: Compiler");
        connect(browse, &QPushButton::clicked, this, [this] {
            chooseFile(this, "Choose a Compiler", QFileDialog::ExistingFile, {}, {},
                       [this](const QString& path) { compiler_->setCurrentIndex(offerCompiler({path})); });
        });
        addField(form, "&Compiler", compiler_, hbox({{compiler_, 1}, browse}, 8));
        addHint(form, "It builds your own kernels, on the command line too.");
        compiler_->setToolTip(plainToolTip("Kept in " + qtPath(defaultSettingsFile())));
    }

    int offerCompiler(const QStringList& command) {
        if (compiler_->findData(command) < 0) {
            compiler_->addItem(command.join(' '), command);
        }
        return compiler_->findData(command);
    }

    void findCompilers() {
        const auto find = [] {
            const ToolSettings settings = readToolSettings(settingsFileOf({}));
            return std::pair(settings.compiler, installedCompilers(settings, hostTarget()));
        };
        const auto offer = [this](const auto& found) {
            const auto& [stored, installed] = found;
            for (const std::string& word : stored) {
                stored_ << qtText(word);
            }
            compiler_->setItemText(0, "Automatic");
            for (const auto& [name, compiler] : installed) {
                compiler_->addItem(qtText(concat(name, " · ", compiler.version)), qtText(name).split(' '));
            }
            if (compiler_->currentIndex() == 0) {
                compiler_->setCurrentIndex(offerCompiler(stored_));
            }
            if (installed.empty() && stored.empty()) {
                messages()->showNotice(qtText(concat("No compiler was found. To tune your own kernels, ",
                                                     compilerAdvice(hostOs()), ", or browse for one.")));
            }
        };
        fetchInBackground(this, find, offer, [this](const QString& problem) {
            compiler_->setItemText(0, "Unknown");
            messages()->showProblem(problem);
        });
    }

    void addPeer(QFormLayout* form) {
        peer_->setPlaceholderText("Found in Python or Homebrew");
        peer_->setToolTip("Its library, a Python environment that has it, or the word off");
        addField(form, "&ONNX Runtime", peer_, withBrowseButton(peer_, [this] {
                     chooseFile(this, "Choose ONNX Runtime's Library", QFileDialog::ExistingFile, {}, pathIn(peer_),
                                [this](const QString& path) { peer_->setText(path); });
                 }));
        QLabel* state = named(makeParagraph(), "onnxRuntimeState");
        setRole(state, "muted");
        state->setText("Looking for it…");
        state->setAlignment(Qt::AlignTop);
        state->setFixedHeight(2 * fontMetrics().lineSpacing() + 8);
        form->addRow(QString(), state);
        const auto find = [] {
            const std::string setting = readToolSettings(settingsFileOf({})).onnxRuntime;
            return std::pair(setting, tryOnnxRuntime(setting));
        };
        const auto show = [this, state](const std::pair<std::string, PeerTimes>& found) {
            const auto& [setting, peer] = found;
            storedPeer_ = qtText(setting);
            if (peer_->text().isEmpty()) {
                peer_->setText(storedPeer_);
            }
            state->setText(peer.problem.empty() && !peer.version.empty()
                               ? qtText(concat("Models are compared with version ", peer.version, "."))
                               : qtText(peerStateText(peer)));
            state->setToolTip(plainToolTip(qtText(peerStateText(peer))));
        };
        fetchInBackground(this, find, show, [state](const QString& problem) { state->setText(problem); });
    }

    void addBlas(QFormLayout* form) {
        const std::string builtIn = blasOn(hostOs(), "");
        blas_->setEnabled(builtIn.empty());
        blas_->setPlaceholderText(builtIn.empty() ? "None" : qtText(builtIn));
        addField(form, "B&LAS", blas_);
        addHint(form, "A library, such as OpenBLAS, that competes with the built-in kernels.");
        const auto show = [this](const ToolSettings& settings) {
            storedBlas_ = blas_->isEnabled() ? qtText(settings.blasLibrary) : QString();
            if (blas_->text().isEmpty()) {
                blas_->setText(storedBlas_);
            }
        };
        fetchInBackground(this, [] { return readToolSettings(settingsFileOf({})); }, show, [](const QString&) {});
    }

    std::optional<std::string> changedBlas() const {
        const QString text = blas_->text().trimmed();
        return text == storedBlas_ ? std::nullopt : std::optional(text.toStdString());
    }

    std::optional<std::string> changedPeer() const {
        const QString text = peer_->text().trimmed();
        return text == storedPeer_ ? std::nullopt
                                   : std::optional((text == noOnnxRuntime ? text : pathIn(peer_)).toStdString());
    }

    void addEditor(QFormLayout* form) {
        editors_->addItem("Automatic", QString(""));
        editors_->addItem("Another, by its command");
        editor_->setPlaceholderText("The first editor that is found");
        const auto follow = [this] {
            const int known = editors_->findData(editor_->text());
            editors_->setCurrentIndex(known < 0 ? editors_->count() - 1 : known);
        };
        connect(editor_, &QLineEdit::textChanged, this, follow);
        connect(editors_, &QComboBox::activated, this, [this] {
            const QVariant command = editors_->currentData();
            command.isValid() ? editor_->setText(command.toString()) : editor_->setFocus();
        });
        editor_->setText(QSettings().value(editorKey).toString());
        addField(form, "&Editor", editors_);
        addField(form, "Co&mmand", editor_, withBrowseButton(editor_, [this] {
                     chooseFile(
                         this, "Choose an Editor", QFileDialog::ExistingFile, {}, {}, [this](const QString& path) {
                             // On macOS an application is a folder, which only `open` starts.
                             editor_->setText((path.endsWith(".app") ? "open -a \"" : "\"") + path + "\" {file}");
                         });
                 }));
        addHint(form, "{file} and {line} stand for the place to open.");
        const auto offer = [this, follow](const QList<Editor>& editors) {
            for (const Editor& editor : editors) {
                editors_->insertItem(editors_->count() - 1, editor.name, editor.command);
            }
            editor_->setPlaceholderText(editors.isEmpty() ? "The system's choice for the file" : editors[0].command);
            follow();
        };
        fetchInBackground(this, installedEditors, offer, [](const QString&) {});
    }

    void addFolder(QFormLayout* form, const QString& title, QLineEdit* field, const char* key, const QString& usual) {
        field->setText(QSettings().value(key).toString());
        field->setPlaceholderText(usual);
        addField(form, title, field, withBrowseButton(field, [this, field] {
                     chooseFile(this, field->accessibleName(), QFileDialog::Directory, {}, pathIn(field),
                                [field](const QString& path) { field->setText(path); });
                 }));
    }

    void save() {
        const QStringList compiler = compiler_->currentData().toStringList();
        const PreferredTools tools{compiler == stored_ ? std::nullopt : std::optional(compiler),
                                   editor_->text().trimmed(), QStringList{pathIn(studies_), pathIn(exports_)},
                                   changedPeer(), changedBlas()};
        acceptButton()->setEnabled(false);
        messages()->hide();
        runInBackground(
            this, [tools] { checkAndStore(tools); },
            [this, tools] {
                QSettings settings;
                settings.setValue(editorKey, tools.editor);
                settings.setValue(studyFolderKey, tools.folders[0]);
                settings.setValue(exportFolderKey, tools.folders[1]);
                accept();
            },
            [this](const QString& problem) {
                acceptButton()->setEnabled(true);
                messages()->showProblem(problem);
            });
    }

    QComboBox* compiler_;
    QComboBox* editors_;
    QLineEdit* editor_;
    QLineEdit* peer_;
    QLineEdit* blas_;
    QLineEdit* studies_;
    QLineEdit* exports_;
    /// The compiler, ONNX Runtime and BLAS in the settings file.
    QStringList stored_;
    QString storedPeer_, storedBlas_;
};

} // namespace

void showPreferences(QWidget* parent) {
    (new PreferencesDialog(parent))->open();
}

} // namespace tw::ui
