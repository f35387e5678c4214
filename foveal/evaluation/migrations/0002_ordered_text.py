import foveal.platform.json_fields
from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('evaluation', '0001_initial'),
    ]

    operations = [
        migrations.AlterField(
            model_name='run',
            name='parameters',
            field=foveal.platform.json_fields.OrderedJSONField(),
        ),
        migrations.AlterField(
            model_name='run',
            name='pinned',
            field=foveal.platform.json_fields.OrderedJSONField(default=dict, help_text='What identifies the ground truth, fixed at launch.'),
        ),
        migrations.AlterField(
            model_name='run',
            name='summary',
            field=foveal.platform.json_fields.OrderedJSONField(default=dict, help_text='Estimates by configuration and metric, once finished.'),
        ),
    ]
