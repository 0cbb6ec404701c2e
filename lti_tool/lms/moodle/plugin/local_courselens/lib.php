<?php
/**
 * Moodle's callbacks.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

/** Moodle launches a tool only from an activity, so the link leads to the course's, or to the form that adds one. */
function local_courselens_extend_navigation_course(navigation_node $navigation, stdClass $course, context $context): void {
    global $DB, $USER;
    if (!get_config('local_courselens', 'navigation') || !($tool = \local_courselens\connection::find('tool'))) {
        return;
    }
    $visible = array_filter(get_fast_modinfo($course)->get_instances_of('lti'), fn($cm) => $cm->uservisible);
    $ours = $DB->get_records_menu('lti', ['course' => $course->id, 'typeid' => $tool->id], 'id', 'id, instructorcustomparameters');
    // An activity with parameters opens one feature, and one without opens the home page.
    asort($ours);
    if ($id = array_key_first(array_intersect_key($ours, $visible))) {
        $url = $visible[$id]->url;
    } else if (has_all_capabilities(['moodle/course:manageactivities', 'mod/lti:addpreconfiguredinstance'], $context)
            && isset(\mod_lti\local\types_helper::get_lti_types_by_course($course->id, $USER->id)[$tool->id])) {
        $url = new moodle_url('/course/modedit.php', ['add' => 'lti', 'typeid' => $tool->id, 'course' => $course->id, 'section' => 0]);
    } else {
        return;
    }
    $navigation->add(get_string('pluginname', 'local_courselens'), $url, navigation_node::TYPE_SETTING, null, 'local_courselens');
}
