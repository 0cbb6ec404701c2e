<?php
/**
 * English strings.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

$string['badlink'] = 'That is not a link from “courselens platform link”. Copy all of it: it starts with https://.';
$string['capabilities'] = 'What each is for';
$string['confirm'] = 'Connect';
$string['connect'] = 'Connect CourseLens';
$string['connected'] = 'This site is connected to {$a}. Teachers can add CourseLens to a course from the activity chooser. Connecting again only replaces the token.';
$string['courselens:closeworkshop'] = 'Re-calculate and close a workshop for CourseLens';
$string['courselens:correctgrade'] = 'Correct a grade in a closed workshop for CourseLens';
$string['courselens:readquestions'] = 'Read question banks, with their answers, for CourseLens';
$string['courselens:viewgradesetup'] = 'Read the gradebook\'s weights for CourseLens';
$string['courselens:viewrights'] = 'Ask what a person may do in each activity, for CourseLens';
$string['installed'] = 'CourseLens is installed. Next, <a href="{$a}">connect it</a>.';
$string['keepaccount'] = 'The account “{$a}” is kept, and has that role wherever it works now.';
$string['keeptool'] = 'The external tool “{$a}” is kept, with its activities and gradebook columns, and opens this address.';
$string['lastname'] = 'service';
$string['link'] = 'One-time link';
$string['linkhint'] = 'On the CourseLens server, run “courselens platform link” with this site\'s address. Nothing is changed until you confirm on the next page.';
$string['navigation'] = 'Link in each course';
$string['navigation_desc'] = 'Put CourseLens in each course\'s navigation. The link opens the course\'s CourseLens activity, or lets a teacher add it.';
$string['plan'] = 'Connecting to <strong>{$a}</strong> does the following. Go on only if that is your institution\'s CourseLens.';
$string['planaccount'] = 'The account “local_courselens” is made, and has that role in every course. Nobody can sign in as it.';
$string['planrole'] = 'The role “CourseLens plugin” has {$a} capabilities. It can read students\' names, e-mail addresses, work, grades, survey answers and forum posts, and the course material and question banks. It can set grades in workshops, and close them.';
$string['planservice'] = 'Web services and the REST protocol are turned on. The service “CourseLens plugin” is open to one account.';
$string['plantoken'] = 'A token for that account is made, and sent to {$a}. It does not expire, and replaces any that this plugin made before.';
$string['plantool'] = 'The external tool “CourseLens” is added, activated and shown in the activity chooser. It is told the name and e-mail address of whoever opens it.';
$string['pluginname'] = 'CourseLens';
$string['privacy:metadata'] = 'The CourseLens plugin stores no personal data. CourseLens itself reads course data through web services, and has its own export and erasure.';
$string['profile'] = 'This site has required profile fields. CourseLens can read nothing until you <a href="{$a}">fill them in for its account</a>.';
$string['refused'] = 'CourseLens refused, and nothing has changed there. {$a}';
$string['roledescription'] = 'What CourseLens\'s service account may do. An upgrade of the plugin adds what a new version needs.';
$string['rolename'] = 'CourseLens plugin';
$string['settings'] = 'CourseLens settings';
$string['teachersgrade'] = 'The grade is overridden or locked in the gradebook.';
$string['unreachable'] = 'Moodle got no answer from CourseLens at {$a}. Its address and port must be allowed under General › Security › HTTP security, and this server must trust its certificate.';
$string['wrongphase'] = 'The workshop is not in the phase for this.';
