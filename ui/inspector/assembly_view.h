#pragma once

#include "engine/actions/inspect/inspection.h"
#include "ui/inspector/place_links.h"

#include <QFrame>

#include <array>

class QLabel;
class QSplitter;

namespace tw::ui {

class CodePane;
class CodeText;

/// One trial's assembly, or two trials', each at its hot loop and tied to the source below.
class AssemblyView : public QFrame {
public:
    /// `object` names the first listing for tests.
    explicit AssemblyView(const char* object);

    /// One or two. The remark stands above the first.
    void showListings(std::vector<TrialAssembly> listings, const QString& remark = {});
    /// Hides them all, and gives the pane in which to say why.
    CodePane* clear();

    /// The current line of the source, if any is shown.
    std::optional<SourcePlace> place() const;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();
    void goToHotLoops();
    void followListing(std::size_t side);
    void followSource();
    /// In every listing, and scrolls to them in all but one.
    void markInstructionsOf(int line, const CodeText* steady);
    void openWindow();

    std::array<CodePane*, 2> panes_;
    QSplitter* sides_;
    QWidget* sourceBox_ = nullptr;
    QLabel* sourceName_;
    CodeText* source_;
    std::vector<TrialAssembly> listings_;
    QString remark_;
    /// The file whose text is shown.
    std::string file_;
    /// While a cursor is moved from here, and not by the user.
    bool following_ = false;
};

} // namespace tw::ui
