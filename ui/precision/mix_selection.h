#pragma once

#include "ui/models/study_data.h"

namespace tw::ui {

/// The mix that the plot marks, and whose layers are shown. Until the user picks one, it follows the search.
class MixSelection : public QObject {
    Q_OBJECT

public:
    MixSelection(const StudyData* data, QObject* parent);

    /// Null unless the study has a search.
    const MixResults* results() const;
    /// In the search's mixes. Nothing while it has none.
    std::optional<std::size_t> position() const;
    /// As users count; 0 for none.
    std::int64_t number() const;
    void pick(std::int64_t number);

signals:
    /// Also when the mixes do.
    void changed();

private:
    const StudyData* data_;
    /// The key of the search in which one was picked.
    std::optional<std::string> search_;
    std::size_t picked_ = 0;
};

} // namespace tw::ui
