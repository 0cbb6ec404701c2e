<?php
/**
 * Takes the one-time link, shows what will be made, and makes it.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

use local_courselens\connection;

require(__DIR__ . '/../../config.php');
require_once($CFG->libdir . '/adminlib.php');
require_once($CFG->libdir . '/formslib.php');

admin_externalpage_setup('local_courselens_connect');
if (!is_siteadmin()) {
    throw new moodle_exception('onlyadmins');
}
$text = fn(string $name, $value = null) => get_string($name, 'local_courselens', $value);
$form = new \local_courselens\form\link_form();
$content = null;

if (($posted = data_submitted()) && is_string($posted->link ?? null)) {
    require_sesskey();
    try {
        $invitation = new \local_courselens\invitation(trim($posted->link));
        $offer = $invitation->send('offer');
        if (!empty($posted->confirm)) {
            connection::connect($invitation, $offer);
            redirect($PAGE->url);
        }
        [$tool, $account] = connection::existing($invitation, $offer);
        $capabilities = connection::capabilities();
        $purposes = array_map(fn($name, $purpose) => s("$name: $purpose"), array_keys($capabilities), $capabilities);
        $plan = html_writer::tag('p', $text('plan', s($invitation->address))) . html_writer::alist([
            $text('planservice'),
            $text('planrole', count($purposes)) . html_writer::tag('details',
                html_writer::tag('summary', $text('capabilities')) . html_writer::alist($purposes)),
            $account ? $text('keepaccount', s($account->username)) : $text('planaccount'),
            $text('plantoken', s($invitation->address)),
            $tool ? $text('keeptool', s($tool->name)) : $text('plantool'),
        ]);
        $target = new moodle_url($PAGE->url, ['link' => $posted->link, 'confirm' => 1]);
        $content = $plan . $OUTPUT->render(new single_button($target, $text('confirm'), 'post', single_button::BUTTON_PRIMARY))
            . html_writer::link($PAGE->url, get_string('cancel'), ['class' => 'btn btn-link']);
    } catch (moodle_exception $error) {
        \core\notification::error($error->getMessage());
    }
}

echo $OUTPUT->header(), $OUTPUT->heading($text('connect'));
if (!$content && ($address = get_config('local_courselens', 'address'))) {
    echo $OUTPUT->notification($text('connected', s($address)), 'success', false);
    if (($account = connection::find('account')) && user_not_fully_set_up($account)) {
        $profile = new moodle_url('/user/editadvanced.php', ['id' => $account->id]);
        echo $OUTPUT->notification($text('profile', $profile->out()), 'warning', false);
    }
}
echo $content ?? $form->render(), $OUTPUT->footer();
