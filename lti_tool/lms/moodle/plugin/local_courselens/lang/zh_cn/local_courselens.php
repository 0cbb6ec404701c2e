<?php
/**
 * Simplified Chinese strings.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

$string['badlink'] = '这不是“courselens platform link”生成的链接。请完整复制，链接以 https:// 开头。';
$string['capabilities'] = '各项权限的用途（英文）';
$string['confirm'] = '连接';
$string['connect'] = '连接 CourseLens';
$string['connected'] = '本站已连接到 {$a}。教师可以通过活动选择器把 CourseLens 添加到课程中。再次连接只会更换令牌。';
$string['courselens:closeworkshop'] = '为 CourseLens 重新计算成绩并关闭互动评价';
$string['courselens:correctgrade'] = '为 CourseLens 更正已关闭的互动评价中的成绩';
$string['courselens:readquestions'] = '为 CourseLens 读取题库及其答案';
$string['courselens:viewgradesetup'] = '为 CourseLens 读取成绩册的权重';
$string['courselens:viewrights'] = '为 CourseLens 查询用户在各活动中的权限';
$string['installed'] = 'CourseLens 已安装。接下来请<a href="{$a}">进行连接</a>。';
$string['keepaccount'] = '保留账号“{$a}”，并在它现有的工作范围内授予该角色。';
$string['keeptool'] = '保留外部工具“{$a}”及其活动和成绩项，该工具将打开此地址。';
$string['lastname'] = '服务';
$string['link'] = '一次性链接';
$string['linkhint'] = '请在 CourseLens 服务器上运行“courselens platform link”，并附上本站地址。在您于下一页确认之前，不会做任何更改。';
$string['navigation'] = '在每门课程中显示链接';
$string['navigation_desc'] = '把 CourseLens 加入每门课程的导航。该链接会打开课程中的 CourseLens 活动；如果还没有，教师可以由此添加。';
$string['plan'] = '连接到 <strong>{$a}</strong> 将执行以下操作。请确认这是贵校的 CourseLens 后再继续。';
$string['planaccount'] = '创建账号“local_courselens”，并在所有课程中授予该角色。任何人都无法用该账号登录。';
$string['planrole'] = '角色“CourseLens plugin”拥有 {$a} 项权限。它可以读取学生的姓名、电子邮箱、作业、成绩、问卷回答和讨论区帖子，以及课程资料和题库；还可以在互动评价中设置成绩并关闭互动评价。';
$string['planservice'] = '启用网络服务和 REST 协议。服务“CourseLens plugin”只对一个账号开放。';
$string['plantoken'] = '为该账号创建令牌并发送到 {$a}。令牌不会过期，并会取代本插件以前创建的令牌。';
$string['plantool'] = '添加并启用外部工具“CourseLens”，使其显示在活动选择器中。该工具会收到打开者的姓名和电子邮箱。';
$string['pluginname'] = 'CourseLens';
$string['privacy:metadata'] = 'CourseLens 插件不存储个人数据。CourseLens 本身通过网络服务读取课程数据，并自带导出和删除功能。';
$string['profile'] = '本站设有必填的个人资料字段。在您<a href="{$a}">为 CourseLens 的账号填写这些字段</a>之前，它无法读取任何内容。';
$string['refused'] = 'CourseLens 拒绝了请求，它那边没有任何更改。{$a}';
$string['roledescription'] = 'CourseLens 服务账号的权限。升级插件时会自动添加新版本所需的权限。';
$string['rolename'] = 'CourseLens plugin';
$string['settings'] = 'CourseLens 设置';
$string['teachersgrade'] = '该成绩在成绩册中已被覆盖或锁定。';
$string['unreachable'] = 'Moodle 没有收到 CourseLens（{$a}）的响应。请在“常规项 › 安全 › HTTP安全”中允许其地址和端口，并确保本服务器信任其证书。';
$string['wrongphase'] = '互动评价目前所处的阶段不能执行此操作。';
