<?php
// Adds a question bank to a course, and a hidden exam with a password that uses it in every way that Moodle has.
// Usage: php exam.php CONFIG COURSE. A question's name says whether the exam can ask it.

define('CLI_SCRIPT', true);
require($argv[1]);
require_once($CFG->libdir . '/testing/generator/lib.php');
require_once($CFG->dirroot . '/mod/quiz/locallib.php');
\core\session\manager::set_user(get_admin());
$generator = new testing_data_generator();

function category(context $context, string $name, array $more = []): stdClass {
    global $generator;
    $fields = ['contextid' => $context->id, 'name' => $name] + $more;
    return $generator->get_plugin_generator('core_question')->create_question_category($fields);
}

function question(stdClass $category, string $name, string $text, string $status = 'ready', ?stdClass $earlier = null): stdClass {
    $editor = fn($words) => ['text' => $words, 'format' => FORMAT_HTML];
    $form = (object) ['category' => "$category->id,$category->contextid", 'name' => $name, 'questiontext' => $editor($text),
        'generalfeedback' => $editor(''), 'feedbacktrue' => $editor(''), 'feedbackfalse' => $editor(''), 'correctanswer' => 1,
        'defaultmark' => 1, 'penalty' => 1, 'status' => $status, 'showstandardinstruction' => 0];
    return question_bank::get_qtype('truefalse')->save_question(clone ($earlier ?? (object) ['qtype' => 'truefalse']), $form);
}

$course = $argv[2];
$bank = $CFG->branch < 500 ? context_course::instance($course)
    : context_module::instance($generator->create_module('qbank', ['course' => $course, 'name' => 'Shared bank'])->cmid);
// Points would make a hidden column, and then Moodle shows students no weights, which another test reads.
$exam = $generator->create_module('quiz', ['course' => $course, 'name' => 'Exam', 'visible' => 0, 'quizpassword' => 'secret',
    'grade' => 0]);
$week = category($bank, 'Week 1');
$pool = category($bank, 'Pool');

question($week, 'Free', 'A median splits the ordered values in half.');
question($week, 'Draft', 'Every histogram is symmetric.', 'draft');
question($week, 'Hidden', 'Quartiles come in threes.', 'hidden');
quiz_add_quiz_question(($first = question($week, 'Asked in its first wording', 'Correlation lies between -1 and 1.'))->id, $exam);
$structure = \mod_quiz\quiz_settings::create($exam->id)->get_structure();
$structure->update_slot_version($structure->get_slot_id_for_slot(1), 1);
question($week, 'Asked in its first wording', 'No value of r is above one in size.', 'ready', $first);

$tagged = question($week, 'Asked by its tag', 'Independent events multiply their probabilities.');
core_tag_tag::set_item_tags('core_question', 'question', $tagged->id, $bank, ['exam']);
$tags = array_keys(core_tag_tag::get_item_tags_array('core_question', 'question', $tagged->id));
question($pool, 'Asked from a pool', 'Larger samples give more power.');
question(category($bank, 'Hard', ['parent' => $pool->id]), 'Asked from below a pool', 'Least squares minimises squared residuals.');
$within = fn($category, $below) => ['category' => ['jointype' => 1, 'values' => [$category->id],
    'filteroptions' => ['includesubcategories' => $below]]];
$structure->add_random_questions(0, 1, ['filter' => $within($week, false) + ['qtagids' => ['jointype' => 2, 'values' => $tags]]]);
$structure->add_random_questions(0, 1, ['filter' => $within($pool, true)]);

$namesake = category(context_module::instance($exam->cmid), 'Week 1');
quiz_add_quiz_question(question($namesake, 'Asked from its own bank', 'Blinding guards against bias.')->id, $exam);
question($namesake, 'Spare', 'A census counts everyone.');
\mod_quiz\quiz_settings::create($exam->id)->get_grade_calculator()->recompute_quiz_sumgrades();
