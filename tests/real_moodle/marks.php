<?php
// Asks Moodle's own importer and question engine about a bank. No question is kept.
// Usage: php marks.php CONFIG COURSE REQUEST REPLY, where the last two are JSON files.

define('CLI_SCRIPT', true);
require($argv[1]);
require_once($CFG->libdir . '/questionlib.php');
require_once($CFG->dirroot . '/question/format.php');
require_once($CFG->dirroot . '/question/editlib.php');
$request = json_decode(file_get_contents($argv[3]), true);
foreach (['xml', $request['format']] as $name) {
    require_once("$CFG->dirroot/question/format/$name/format.php");
}

function place_of(array $options, string $text, callable $textof) {
    foreach ($options as $place => $option) {
        if (trim(html_entity_decode(strip_tags($textof($option)))) === $text) {
            return $place;
        }
    }
    throw new Exception("No option reads '$text'");
}

// What Moodle's form would send, for a response written as in tests/support/questions.py.
function form_data($question, $attempt, array $given): array {
    $data = [];
    $chosen = array_filter(explode('+', $given[0]), 'strlen');
    if ($question instanceof qtype_multianswer_question) {
        foreach ($question->subquestions as $i => $part) {
            foreach (form_data($part, $attempt, [$given[$i - 1]]) as $name => $value) {
                $data["sub{$i}_$name"] = $value;
            }
        }
    } else if ($question instanceof qtype_multichoice_base) {
        foreach ($chosen as $text) {
            $place = place_of($question->get_order($attempt), $text, fn($id) => $question->answers[$id]->answer);
            $data += $question instanceof qtype_multichoice_multi_question ? ["choice$place" => 1] : ['answer' => $place];
        }
    } else if ($question instanceof qtype_truefalse_question) {
        $data = $chosen ? ['answer' => (int) ($given[0] === 'True')] : [];
    } else if ($question instanceof qtype_match_question) {
        foreach (array_filter($given) as $i => $text) {
            $place = array_search(array_keys($question->stems)[$i], $question->get_stem_order());
            $data["sub$place"] = place_of($question->get_choice_order(), $text, fn($id) => $question->choices[$id]);
        }
    } else if ($question instanceof qtype_gapselect_question_base) {
        foreach (array_filter($given) as $i => $text) {
            $options = $question->get_ordered_choices($question->places[$i + 1]);
            $data['p' . ($i + 1)] = place_of($options, $text, fn($option) => $option->text);
        }
    } else if ($question instanceof qtype_ordering_question) {
        $items = array_map(fn($text) => $question->answers[place_of($question->answers, $text, fn($a) => $a->answer)], $chosen);
        $data[$question->get_response_fieldname()] = implode(',', array_column($items, 'md5key'));
    } else if ($question instanceof qtype_numerical_question && $question->has_separate_unit_field()) {
        [$data['answer'], $data['unit']] = array_map('trim', explode('|', $given[0]));
    } else {
        $data['answer'] = trim($given[0]);
    }
    return $data;
}

\core\session\manager::set_user(get_admin());
$course = get_course($argv[2]);
// Moodle 5 keeps questions in an activity. Its caches would not survive that being rolled back.
$context = class_exists(\core_question\local\bank\question_bank_helper::class)
    ? \core_question\local\bank\question_bank_helper::get_default_open_instance_system_type($course, true)->context
    : context_course::instance($course->id);
$transaction = $DB->start_delegated_transaction();
$PAGE->set_context($context);
$PAGE->set_url('/');
$category = (object) [
    'name' => 'Marks', 'contextid' => $context->id, 'info' => '', 'stamp' => make_unique_id_code(),
    'parent' => question_get_top_category($context->id, true)->id,
];
$category->id = $DB->insert_record('question_categories', $category);

[$importer, $exporter] = [new ("qformat_{$request['format']}")(), new qformat_xml()];
foreach ([$importer, $exporter] as $format) {
    $format->setCategory($category);
    $format->setContexts([$context]);
    $format->setCourse($course);
}
$importer->setFilename($request['file']);
$importer->setMatchgrades('nearest');
$importer->setStoponerror(false);
$importer->importprocess();

$reply = ['export' => $exporter->exportprocess(false), 'questions' => []];
foreach ($importer->questionids as $id) {
    $question = question_bank::load_question($id);
    $usage = question_engine::make_questions_usage_by_activity('core_question_preview', $context);
    $usage->set_preferred_behaviour('deferredfeedback');
    $usage->set_id_from_database(1);
    $slot = $usage->add_question($question);
    $usage->start_question($slot, 1);
    $marks = [];
    foreach ($request['responses'][$question->name] ?? [] as $given) {
        $data = form_data($question, $usage->get_question_attempt($slot), $given);
        $fraction = $question->is_gradable_response($data) ? $question->grade_response($data)[0] : 0;
        $marks[] = ['valid' => (bool) $question->is_complete_response($data), 'fraction' => (float) $fraction];
    }
    $usage->process_action($slot, $question->get_correct_response() ?? []);
    $usage->finish_question($slot);
    $options = new question_display_options();
    $options->readonly = true;
    $options->flags = question_display_options::HIDDEN;
    $html = $usage->get_question_attempt($slot)->render($options, '1', $PAGE);
    $reply['questions'][] = [
        'name' => $question->name, 'id' => $id, 'type' => $question->get_type_name(), 'slot' => $slot,
        'html' => $html, 'marks' => $marks,
    ];
}
file_put_contents($argv[4], json_encode($reply));
$DB->force_transaction_rollback();
